// Enough of an Arduino core to run the example: PDM is standard input, and USB standard output.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstring>

enum { LOW, HIGH, OUTPUT, LED_BUILTIN, USB_PACKET = 64 };

static uint32_t now;
static uint32_t micros() {
    return now;
}
static uint32_t millis() {
    return now / 1000;
}
static void delay(int) {}
static void pinMode(int, int) {}
static void digitalWrite(int, int) {}

static struct {
    void begin(int) {}
    int available() {
        return 0;
    }
    int read() {
        return -1;
    }
#ifdef ARDUINO_ARCH_MBED
    void send_nb(uint8_t *bytes, uint32_t count, uint32_t *sent) {
        *sent = fwrite(bytes, 1, std::min<size_t>(count, USB_PACKET), stdout);
    }
#else
    int availableForWrite() {
        return USB_PACKET;
    }
    size_t write(const uint8_t *bytes, size_t count) {
        return fwrite(bytes, 1, count, stdout);
    }
#endif
} Serial, &_SerialUSB = Serial;

static struct {
    uint8_t buffer[480];
    size_t left;
    void (*handler)();
    void onReceive(void (*function)()) {
        handler = function;
    }
    void begin(int, int) {}
    void setGain(int) {}
    int available() {
        return left;
    }
    int read(void *to, size_t size) {
        size = std::min(size, left);
        memcpy(to, buffer + sizeof buffer - left, size);
        left -= size;
        return size;
    }
} PDM;

#include "Listen.ino"

int main() {
    setup();
    for (; fread(PDM.buffer, sizeof PDM.buffer, 1, stdin); now += 15000) {
        PDM.left = sizeof PDM.buffer;
        PDM.handler();
        loop();
        loop();
    }
}

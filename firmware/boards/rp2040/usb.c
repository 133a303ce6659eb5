/* A USB serial port, served wholly from its interrupt. */
#include "rp2040.h"
#include "usb_descriptors.h"

/* Short packets end a transfer at once, so the host never waits for more. */
enum { MAX_SEND = 48 };
enum { DPRAM_SIZE = 4096, BOOTLOADER_BAUD = 1200 };

/* A request's type, less its recipient, and its number. */
enum {
    CLEAR_FEATURE = 0x0100,
    SET_ADDRESS = 0x0500,
    SET_CONFIGURATION = 0x0900,
    SET_INTERFACE = 0x0B00,
    GET_STATUS = 0x0080,
    GET_DESCRIPTOR = 0x0680,
    GET_CONFIGURATION = 0x0880,
    GET_INTERFACE = 0x0A80,
    SET_LINE_CODING = 0x2020,
    GET_LINE_CODING = 0x21A0,
    SET_CONTROL_LINE_STATE = 0x2220,
    REQUEST_MASK = 0xFFE0,
};

enum {
    AVAILABLE = 1 << USB_DPRAM_EP0_IN_BUFFER_CONTROL__AVAILABLE_0,
    STALL = 1 << USB_DPRAM_EP0_IN_BUFFER_CONTROL__STALL,
    DATA1 = 1 << USB_DPRAM_EP0_IN_BUFFER_CONTROL__PID_0,
    FULL = 1 << USB_DPRAM_EP0_IN_BUFFER_CONTROL__FULL_0,
    LENGTH_MASK = AVAILABLE - 1,
};

typedef struct {
    volatile uint32_t *control;
    uint16_t offset; /* of its buffer in the controller's memory */
    uint16_t toggle; /* DATA1 or 0, for the next packet */
} endpoint_t;

enum { NOTIFY_OFFSET = 0x180 };
static endpoint_t control_in = {&USB_DPRAM_EP0_IN_BUFFER_CONTROL, 0x100, 0};
static endpoint_t control_out = {&USB_DPRAM_EP0_OUT_BUFFER_CONTROL, 0x100, 0};
static endpoint_t data_in = {&USB_DPRAM_EP2_IN_BUFFER_CONTROL, 0x1C0, 0};
static endpoint_t data_out = {&USB_DPRAM_EP2_OUT_BUFFER_CONTROL, 0x200, 0};

/* The control transfer under way. */
static struct {
    uint16_t request, value;
    const uint8_t *reply;
    size_t remaining;
} transfer;

static harken_queue_t output;
static uint8_t configuration;
static uint8_t line_coding[7] = {0x00, 0xC2, 0x01, 0x00, 0, 0, 8};
static volatile bool port_open;
static bool sending;

static volatile uint8_t *buffer_of(const endpoint_t *endpoint) {
    return (volatile uint8_t *)&USB_DPRAM_SETUP_PACKET_LOW + endpoint->offset;
}

/* The controller's clock is slower than the core's: it must see the rest before AVAILABLE. */
static void hand_over(endpoint_t *endpoint, uint32_t setting) {
    setting |= endpoint->toggle;
    endpoint->toggle ^= DATA1;
    *endpoint->control = setting;
    for (int cycle = 0; cycle < 12; cycle++) {
        __asm__ volatile("nop");
    }
    *endpoint->control = setting | AVAILABLE;
}

static void send(endpoint_t *endpoint, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_of(endpoint)[i] = bytes[i];
    }
    hand_over(endpoint, FULL | (uint32_t)count);
}

static size_t receive(const endpoint_t *endpoint, uint8_t *bytes, size_t capacity) {
    size_t count = *endpoint->control & LENGTH_MASK;
    count = count < capacity ? count : capacity;
    for (size_t i = 0; i < count; i++) {
        bytes[i] = buffer_of(endpoint)[i];
    }
    return count;
}

static void send_data(void) {
    const uint8_t *bytes;
    size_t count = harken_queue_peek(&output, &bytes);
    count = count < MAX_SEND ? count : MAX_SEND;
    sending = count && port_open;
    if (sending) {
        send(&data_in, bytes, count);
        harken_queue_release(&output, count);
    }
}

static void receive_data(void) {
    uint8_t bytes[PACKET_SIZE];
    harken_queue_put(&board_serial_input, bytes, receive(&data_out, bytes, sizeof bytes));
    hand_over(&data_out, PACKET_SIZE);
}

/* What was queued for one opening of the port must not reach the next. */
static void set_port_open(bool open) {
    if (open != port_open) {
        harken_queue_release(&output, harken_queue_used(&output));
    }
    port_open = open;
}

static void restart_data_in(void) {
    *data_in.control = 0;
    data_in.toggle = 0;
    sending = false;
}

static void restart_data_out(void) {
    data_out.toggle = 0;
    hand_over(&data_out, PACKET_SIZE);
}

static void configure(uint8_t value) {
    configuration = value;
    set_port_open(false);
    restart_data_in();
    if (configuration) {
        restart_data_out();
    }
}

/* No reply fills its last packet, so none needs an empty packet after it. */
static void continue_reply(void) {
    const size_t count = transfer.remaining < PACKET_SIZE ? transfer.remaining : PACKET_SIZE;
    send(&control_in, transfer.reply, count);
    transfer.reply += count;
    transfer.remaining -= count;
}

static void reply(const uint8_t *bytes, size_t size) {
    const size_t wanted = USB_DPRAM_SETUP_PACKET_HIGH >> 16;
    transfer.reply = bytes;
    transfer.remaining = size < wanted ? size : wanted;
    hand_over(&control_out, 0); /* the host's acknowledgement, which may come early */
    continue_reply();
}

static void acknowledge(void) {
    send(&control_in, NULL, 0);
}

static void refuse(void) {
    USB_EP_STALL_ARM = 1u << USB_EP_STALL_ARM__EP0_IN | 1u << USB_EP_STALL_ARM__EP0_OUT;
    *control_in.control = STALL;
    *control_out.control = STALL;
}

static void describe(uint16_t what) {
    switch (what) {
    case DEVICE << 8:
        reply(device_descriptor, sizeof device_descriptor);
        break;
    case CONFIGURATION << 8:
        reply(configuration_descriptor, sizeof configuration_descriptor);
        break;
    case STRING << 8:
        reply(language_descriptor, sizeof language_descriptor);
        break;
    case STRING << 8 | 1:
        reply(name_descriptor, sizeof name_descriptor);
        break;
    default:
        refuse();
    }
}

/* Clearing an endpoint's halt, as hosts do on opening the port, resets its toggle. */
static void clear_halt(uint8_t endpoint) {
    if (endpoint == DATA_IN) {
        restart_data_in();
    } else if (endpoint == DATA_OUT) {
        restart_data_out();
    }
}

static void begin_transfer(void) {
    static const uint8_t zeros[2];
    transfer.request = (uint16_t)(USB_DPRAM_SETUP_PACKET_LOW & REQUEST_MASK);
    transfer.value = (uint16_t)(USB_DPRAM_SETUP_PACKET_LOW >> 16);
    transfer.remaining = 0;
    *control_in.control = *control_out.control = 0;
    control_in.toggle = control_out.toggle = DATA1;
    switch (transfer.request) {
    case GET_DESCRIPTOR:
        describe(transfer.value);
        return;
    case GET_STATUS:
    case GET_INTERFACE:
        reply(zeros, transfer.request == GET_STATUS ? 2 : 1);
        return;
    case GET_CONFIGURATION:
        reply(&configuration, 1);
        return;
    case GET_LINE_CODING:
        reply(line_coding, sizeof line_coding);
        return;
    case SET_LINE_CODING:
        hand_over(&control_out, sizeof line_coding);
        return;
    case SET_CONTROL_LINE_STATE:
        set_port_open(transfer.value & 1);
        break;
    case SET_CONFIGURATION:
        configure((uint8_t)transfer.value);
        break;
    case CLEAR_FEATURE:
        clear_halt((uint8_t)USB_DPRAM_SETUP_PACKET_HIGH);
        break;
    case SET_ADDRESS:
    case SET_INTERFACE:
        break;
    default:
        refuse();
        return;
    }
    acknowledge();
}

static void control_packet_received(void) {
    if (transfer.request == SET_LINE_CODING) {
        receive(&control_out, line_coding, sizeof line_coding);
        acknowledge();
    }
}

static void control_packet_sent(void) {
    const uint32_t baud = (uint32_t)(line_coding[0] | line_coding[1] << 8 | line_coding[2] << 16);
    if (transfer.remaining) {
        continue_reply();
    } else if (transfer.request == SET_ADDRESS) {
        USB_ADDR_ENDP = transfer.value; /* only now: the acknowledgement went from the old one */
    } else if (transfer.request == SET_CONTROL_LINE_STATE && !port_open &&
               baud == BOOTLOADER_BAUD) {
        enter_bootloader(); /* the convention of Arduino's tools: open at 1200 baud, and close */
    }
}

void usb_interrupt(void) {
    const uint32_t status = USB_SIE_STATUS;
    const uint32_t done = USB_BUFF_STATUS;
    USB_BUFF_STATUS = done;
    if (done >> USB_BUFF_STATUS__EP0_IN & 1) {
        control_packet_sent();
    }
    if (done >> USB_BUFF_STATUS__EP0_OUT & 1) {
        control_packet_received();
    }
    if (done >> USB_BUFF_STATUS__EP2_IN & 1) {
        send_data();
    }
    if (done >> USB_BUFF_STATUS__EP2_OUT & 1) {
        receive_data();
    }
    if (status >> USB_SIE_STATUS__BUS_RESET & 1) {
        USB_ADDR_ENDP = 0;
        configure(0);
        USB_SIE_STATUS = 1u << USB_SIE_STATUS__BUS_RESET;
    }
    if (status >> USB_SIE_STATUS__SETUP_REC & 1) {
        USB_SIE_STATUS = 1u << USB_SIE_STATUS__SETUP_REC;
        begin_transfer();
    }
}

static uint32_t endpoint_setting(uint32_t type, uint32_t offset) {
    return 1u << USB_DPRAM_EP1_IN_CONTROL__ENABLE |
           1u << USB_DPRAM_EP1_IN_CONTROL__INTERRUPT_PER_BUFF |
           type << USB_DPRAM_EP1_IN_CONTROL__ENDPOINT_TYPE | offset;
}

void usb_start(void) {
    for (size_t word = 0; word < DPRAM_SIZE / 4; word++) {
        (&USB_DPRAM_SETUP_PACKET_LOW)[word] = 0;
    }
    const uint32_t bulk = USB_DPRAM_EP1_IN_CONTROL__ENDPOINT_TYPE__BULK;
    USB_DPRAM_EP1_IN_CONTROL =
        endpoint_setting(USB_DPRAM_EP1_IN_CONTROL__ENDPOINT_TYPE__INTERRUPT, NOTIFY_OFFSET);
    USB_DPRAM_EP2_IN_CONTROL = endpoint_setting(bulk, data_in.offset);
    USB_DPRAM_EP2_OUT_CONTROL = endpoint_setting(bulk, data_out.offset);
    USB_USB_MUXING = 1u << USB_USB_MUXING__TO_PHY | 1u << USB_USB_MUXING__SOFTCON;
    USB_USB_PWR = 1u << USB_USB_PWR__VBUS_DETECT | 1u << USB_USB_PWR__VBUS_DETECT_OVERRIDE_EN;
    USB_MAIN_CTRL = 1u << USB_MAIN_CTRL__CONTROLLER_EN;
    USB_INTE = 1u << USB_INTE__BUFF_STATUS | 1u << USB_INTE__BUS_RESET | 1u << USB_INTE__SETUP_REQ;
    cortex_enable_interrupt(IRQ_USBCTRL_IRQ);
    USB_SIE_CTRL = 1u << USB_SIE_CTRL__EP0_INT_1BUF | 1u << USB_SIE_CTRL__PULLUP_EN;
}

bool usb_is_open(void) {
    return port_open;
}

size_t usb_write(const uint8_t *bytes, size_t count) {
    count = harken_queue_put(&output, bytes, count);
    cortex_mask_interrupts();
    if (!sending) {
        send_data();
    }
    cortex_unmask_interrupts();
    return count;
}

/* How the board describes itself: a CDC-ACM serial port, which needs no driver on any system. */
#ifndef USB_DESCRIPTORS_H
#define USB_DESCRIPTORS_H

#include <stdint.h>

enum { PACKET_SIZE = 64 };
enum { DEVICE = 1, CONFIGURATION, STRING, INTERFACE, ENDPOINT, ASSOCIATION = 11, FUNCTION = 0x24 };
enum { NOTIFY_IN = 0x81, DATA_IN = 0x82, DATA_OUT = 0x02 };

/* clang-format off */
static const uint8_t device_descriptor[] = {
    18, DEVICE, 0x00, 0x02,    /* USB 2.0 */
    0xEF, 2, 1, PACKET_SIZE,   /* the association below gives the class */
    0x8A, 0x2E, 0x0A, 0x00,    /* Raspberry Pi's IDs for an RP2040 serial port */
    0x00, 0x01, 1, 1, 0, 1,    /* release 1.0; maker and product are string 1; one configuration */
};

static const uint8_t configuration_descriptor[] = {
    9, CONFIGURATION, 75, 0, 2, 1, 0, 0x80, 50, /* two interfaces; 100 mA from the bus */
    8, ASSOCIATION, 0, 2, 2, 2, 0, 0,
    9, INTERFACE, 0, 0, 1, 2, 2, 0, 0,          /* communications, abstract control, no modem */
    5, FUNCTION, 0, 0x20, 0x01,                 /* CDC 1.20 */
    5, FUNCTION, 1, 0, 1,                       /* no call management */
    4, FUNCTION, 2, 2,                          /* takes line coding and line state */
    5, FUNCTION, 6, 0, 1,                       /* interface 0 controls interface 1 */
    7, ENDPOINT, NOTIFY_IN, 3, 8, 0, 16,        /* required, but never sends */
    9, INTERFACE, 1, 0, 2, 10, 0, 0, 0,         /* data */
    7, ENDPOINT, DATA_OUT, 2, PACKET_SIZE, 0, 0,
    7, ENDPOINT, DATA_IN, 2, PACKET_SIZE, 0, 0,
};

static const uint8_t language_descriptor[] = {4, STRING, 0x09, 0x04};
static const uint8_t name_descriptor[] = {14, STRING, 'H', 0, 'a', 0, 'r', 0, 'k', 0, 'e', 0, 'n', 0};
/* clang-format on */

#endif

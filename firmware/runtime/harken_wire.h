/* Framing on the serial line: a message and its CRC-32, escaped and delimited as in SLIP
 * (RFC 1055). A receiver finds its way back after any garbage at the next delimiter. */
#ifndef HARKEN_WIRE_H
#define HARKEN_WIRE_H

#include <stdbool.h>

#include "harken_queue.h"

#define HARKEN_WIRE_MAX_MESSAGE 482
#define HARKEN_WIRE_CRC_SIZE 4
#define HARKEN_WIRE_MAX_FRAME (HARKEN_WIRE_MAX_MESSAGE + HARKEN_WIRE_CRC_SIZE)

#define HARKEN_WIRE_END 0xC0
#define HARKEN_WIRE_ESCAPE 0xDB
#define HARKEN_WIRE_ESCAPED_END 0xDC
#define HARKEN_WIRE_ESCAPED_ESCAPE 0xDD

/* The CRC-32 of zlib. Start from 0; pass a result back in to continue. */
static inline uint32_t harken_wire_crc(uint32_t crc, const uint8_t *bytes, size_t count) {
    static const uint32_t by_nibble[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    crc = ~crc;
    for (size_t i = 0; i < count; i++) {
        crc ^= bytes[i];
        crc = (crc >> 4) ^ by_nibble[crc & 15];
        crc = (crc >> 4) ^ by_nibble[crc & 15];
    }
    return ~crc;
}

/* Writes the low `size` bytes of `value`, least significant first, and returns their end. */
static inline uint8_t *harken_wire_pack(uint8_t *out, uint64_t value, size_t size) {
    for (; size; size--, value >>= 8) {
        *out++ = (uint8_t)value;
    }
    return out;
}

/* Stages `bytes` from `ahead` on, and returns the new `ahead`: `room` or more if they overflow. */
static inline size_t harken_wire_escape(harken_queue_t *queue, size_t ahead, size_t room,
                                        const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = bytes[i];
        if (ahead + 2 > room) {
            return room;
        }
        if (byte == HARKEN_WIRE_END || byte == HARKEN_WIRE_ESCAPE) {
            harken_queue_stage(queue, ahead++, HARKEN_WIRE_ESCAPE);
            byte = byte == HARKEN_WIRE_END ? HARKEN_WIRE_ESCAPED_END : HARKEN_WIRE_ESCAPED_ESCAPE;
        }
        harken_queue_stage(queue, ahead++, byte);
    }
    return ahead;
}

/* Queues the message `head` + `tail` whole, or not at all if that would leave fewer than
 * `reserve` bytes free. */
static inline bool harken_wire_send(harken_queue_t *queue, size_t reserve, const uint8_t *head,
                                    size_t head_size, const uint8_t *tail, size_t tail_size) {
    size_t room = harken_queue_room(queue);
    if (room <= reserve + head_size + tail_size) {
        return false;
    }
    room -= reserve;
    uint8_t crc[HARKEN_WIRE_CRC_SIZE];
    harken_wire_pack(crc, harken_wire_crc(harken_wire_crc(0, head, head_size), tail, tail_size),
                     sizeof crc);
    harken_queue_stage(queue, 0, HARKEN_WIRE_END);
    size_t size = harken_wire_escape(queue, 1, room, head, head_size);
    size = harken_wire_escape(queue, size, room, tail, tail_size);
    size = harken_wire_escape(queue, size, room, crc, sizeof crc);
    if (size >= room) {
        return false;
    }
    harken_queue_stage(queue, size, HARKEN_WIRE_END);
    harken_queue_commit(queue, size + 1);
    return true;
}

/* All zeros is a fresh parser. */
typedef struct {
    union {
        uint8_t bytes[HARKEN_WIRE_MAX_FRAME];
        int16_t samples[HARKEN_WIRE_MAX_FRAME / 2];
    } message;
    uint16_t size;
    bool escaped, damaged;
} harken_wire_parser_t;

/* Returns the size of the message that `byte` completes, or 0. The message lies in
 * `parser->message` until the next call. */
static inline size_t harken_wire_parse(harken_wire_parser_t *parser, uint8_t byte) {
    /* The CRC of any message followed by its own CRC. */
    const uint32_t residue = 0x2144DF1C;
    if (byte == HARKEN_WIRE_END) {
        const size_t size = parser->size;
        const bool sound = !parser->damaged && size > HARKEN_WIRE_CRC_SIZE &&
                           harken_wire_crc(0, parser->message.bytes, size) == residue;
        parser->size = 0;
        parser->escaped = parser->damaged = false;
        return sound ? size - HARKEN_WIRE_CRC_SIZE : 0;
    }
    if (parser->escaped) {
        parser->escaped = false;
        parser->damaged |= byte != HARKEN_WIRE_ESCAPED_END && byte != HARKEN_WIRE_ESCAPED_ESCAPE;
        byte = byte == HARKEN_WIRE_ESCAPED_END ? HARKEN_WIRE_END : HARKEN_WIRE_ESCAPE;
    } else if (byte == HARKEN_WIRE_ESCAPE) {
        parser->escaped = true;
        return 0;
    }
    if (parser->size == HARKEN_WIRE_MAX_FRAME) {
        parser->damaged = true;
    } else {
        parser->message.bytes[parser->size++] = byte;
    }
    return 0;
}

#endif

/* A queue of bytes for one producer and one consumer on one core. Either may be an interrupt.
 * All zeros is an empty queue. */
#ifndef HARKEN_QUEUE_H
#define HARKEN_QUEUE_H

#include <stddef.h>
#include <stdint.h>

#define HARKEN_QUEUE_SIZE 1024 /* divides 2^16, so the counters may wrap */

typedef struct {
    volatile uint16_t written, taken;
    uint8_t bytes[HARKEN_QUEUE_SIZE];
} harken_queue_t;

/* Keeps the compiler from moving accesses to the bytes past those to the counters. */
static inline void harken_queue_fence(void) {
    __asm__ volatile("" ::: "memory");
}

static inline size_t harken_queue_used(const harken_queue_t *queue) {
    return (uint16_t)(queue->written - queue->taken);
}

static inline size_t harken_queue_room(const harken_queue_t *queue) {
    return HARKEN_QUEUE_SIZE - harken_queue_used(queue);
}

/* Stores a byte `ahead` places past the end, unseen by the consumer until it is committed. */
static inline void harken_queue_stage(harken_queue_t *queue, size_t ahead, uint8_t byte) {
    queue->bytes[(queue->written + ahead) % HARKEN_QUEUE_SIZE] = byte;
}

static inline void harken_queue_commit(harken_queue_t *queue, size_t count) {
    harken_queue_fence();
    queue->written = (uint16_t)(queue->written + count);
}

/* Appends as many bytes as fit, and returns their number. */
static inline size_t harken_queue_put(harken_queue_t *queue, const uint8_t *bytes, size_t count) {
    const size_t room = harken_queue_room(queue);
    count = count < room ? count : room;
    for (size_t i = 0; i < count; i++) {
        harken_queue_stage(queue, i, bytes[i]);
    }
    harken_queue_commit(queue, count);
    return count;
}

/* Points at the oldest bytes, and returns how many of them lie in one piece. */
static inline size_t harken_queue_peek(const harken_queue_t *queue, const uint8_t **bytes) {
    const size_t used = harken_queue_used(queue);
    const size_t first = queue->taken % HARKEN_QUEUE_SIZE;
    harken_queue_fence();
    *bytes = queue->bytes + first;
    return used < HARKEN_QUEUE_SIZE - first ? used : HARKEN_QUEUE_SIZE - first;
}

static inline void harken_queue_release(harken_queue_t *queue, size_t count) {
    harken_queue_fence();
    queue->taken = (uint16_t)(queue->taken + count);
}

#endif

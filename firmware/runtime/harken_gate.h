/* A sound-level gate that cuts the quiet stretches out of the audio.
 *
 * It closes only after the front end and the network have settled on the quiet room, so they
 * resume in the state that they would have had anyway. The level is judged once a block. */
#ifndef HARKEN_GATE_H
#define HARKEN_GATE_H

#include "harken.h"
#include "harken_arch.h"

/* Times are in blocks. */
typedef struct {
    uint16_t block;    /* samples; at most 4,096 */
    uint16_t pre_roll; /* what is handed over on opening, the loud block included */
    uint16_t hold;     /* how long it stays open after a loud block */
} harken_gate_config_t;

typedef struct {
    uint32_t level;     /* of this block so far */
    uint32_t floor;     /* the level of the room */
    int32_t mean_q4;    /* the running mean of the samples: their offset and rumble */
    uint16_t filled;    /* samples in this block */
    uint16_t open_left; /* 0 when closed */
    uint16_t slot;      /* this block's place in the pre-roll ring */
    uint16_t stored;    /* whole blocks in the ring */
} harken_gate_t;

HARKEN_INLINE void harken_gate_init(harken_gate_t *gate, const harken_gate_config_t *config) {
    harken_memset(gate, 0, sizeof *gate);
    gate->floor = UINT32_MAX / 2;
    gate->open_left = config->hold;
}

HARKEN_INLINE size_t harken_gate_needed(const harken_gate_t *gate,
                                        const harken_gate_config_t *config) {
    return (size_t)config->block - gate->filled;
}

/* Takes up to the samples needed. Returns 1 if the gate is open and the caller is to use them;
 * otherwise they are kept in `ring`, which holds pre_roll * block samples. */
HARKEN_INLINE int harken_gate_push(harken_gate_t *gate, int16_t *ring,
                                   const harken_gate_config_t *config, const int16_t *pcm,
                                   size_t count) {
    uint32_t level = gate->level;
    int32_t mean_q4 = gate->mean_q4;
    for (size_t at = 0; at < count; at++) {
        /* A high-pass at 160 Hz. |rest| <= 2^16, so a block's level stays within 2^28. */
        int32_t rest = pcm[at] - (mean_q4 >> 4);
        mean_q4 += rest;
        level += (uint32_t)(rest < 0 ? -rest : rest);
    }
    gate->level = level;
    gate->mean_q4 = mean_q4;
    if (!gate->open_left)
        harken_memcpy(ring + gate->slot * config->block + gate->filled, pcm, count * sizeof *pcm);
    gate->filled = (uint16_t)(gate->filled + count);
    return gate->open_left > 0;
}

/* Call when no more samples are needed, and then drain harken_gate_pre_roll. */
HARKEN_INLINE void harken_gate_judge(harken_gate_t *gate, const harken_gate_config_t *config) {
    /* 4 dB over the room, and one unit a sample so that rounding noise is not loud. */
    int loud = gate->level > gate->floor + gate->floor / 2 + gate->floor / 8 + config->block;
    /* The floor falls to a quiet block at once, and climbs a few decibels a second. */
    uint32_t climbed = gate->floor + gate->floor / 64 + config->block / 16u + 1;
    gate->floor = gate->level < climbed ? gate->level : climbed;
    gate->level = 0;
    gate->filled = 0;
    if (gate->open_left) {
        gate->open_left--;
    } else {
        if (++gate->slot == config->pre_roll)
            gate->slot = 0;
        if (gate->stored < config->pre_roll)
            gate->stored++;
    }
    if (loud)
        gate->open_left = config->hold;
}

/* The oldest block that is still to be used now that the gate has opened, or NULL. */
HARKEN_INLINE const int16_t *harken_gate_pre_roll(harken_gate_t *gate, const int16_t *ring,
                                                  const harken_gate_config_t *config) {
    if (!gate->open_left || !gate->stored)
        return NULL;
    uint32_t slot = ((uint32_t)gate->slot + config->pre_roll - gate->stored--) % config->pre_roll;
    return ring + slot * config->block;
}

#endif

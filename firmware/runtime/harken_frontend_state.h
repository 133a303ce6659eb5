/* The parts of a front end's state, apart from its code so that callers include only these. */
#ifndef HARKEN_FRONTEND_STATE_H
#define HARKEN_FRONTEND_STATE_H

#include <stddef.h>
#include <stdint.h>

/* What a run of samples spans and adds up to. */
typedef struct {
    int32_t sum;
    int16_t low, high;
} harken_extent_t;

typedef struct {
    uint16_t filled;   /* samples held */
    uint16_t surveyed; /* whole steps of them whose extents are known */
} harken_framing_t;

#endif

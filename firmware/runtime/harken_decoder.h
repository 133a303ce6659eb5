/* The Viterbi keyword decoder: from the phoneme network's logits to a score for each phrase.
 *
 * A pronunciation is a chain of states, one for each phoneme. A path enters a state at the step
 * where the network names that phoneme, and waits there until it names the next. Costs are negative
 * log probabilities against the filler model, in which any phoneme may follow any other; they are
 * in sixteenths of a nat (Q4). */
#ifndef HARKEN_DECODER_H
#define HARKEN_DECODER_H

#include <stddef.h>
#include <stdint.h>

#include "harken_arch.h"

#define HARKEN_PHONEMES 40 /* silence is the first */
#define HARKEN_DECODER_PHRASES 12
#define HARKEN_DECODER_STATES 240
#define HARKEN_DECODER_EXP_STEPS 128

/* A table is this byte and then the states: each a phoneme, plus what ends with it. A phrase may
 * begin with the chains of its twins, which must not fire. */
#define HARKEN_TABLE_VERSION 1
#define HARKEN_TABLE_TWINS_END 0
#define HARKEN_TABLE_PHONEME 0x3F
#define HARKEN_TABLE_WORD_END 0x40
#define HARKEN_TABLE_CHAIN_END 0x80
#define HARKEN_TABLE_PHRASE_END 0xC0

/* Weights are in sixteenths, and the other settings are costs. */
typedef struct {
    uint16_t nats_per_logit_q12;
    uint8_t spike_weight, frame_weight, context_weight, blank_weight;
    uint8_t poor;        /* entering costs more beyond this: every phoneme must be there */
    uint8_t poor_times;  /* how many times more; a whole number */
    uint8_t gap_times;   /* the same for a step between words */
    uint8_t twin_margin; /* a phrase scores nothing if a twin fits better by more than this */
    uint8_t foreign[2];  /* another sound has come between: within a word, between words */
    uint8_t pause;       /* half a step of silence between words */
    uint8_t no_pause[2]; /* the most that speech just before, and just after, a phrase costs */
    uint8_t fading;      /* a step since the phrase ended */
    uint8_t zero_score;  /* the cost per phoneme at which the score reaches 0 */
    uint8_t wait[HARKEN_PHONEMES]; /* a step after each phoneme: less after those that last long */
    uint16_t exp_q12[HARKEN_DECODER_EXP_STEPS]; /* exp(-cost) */
} harken_decoder_config_t;

typedef struct {
    uint16_t cost[HARKEN_DECODER_STATES]; /* of the best path to each state */
    uint16_t score_per_cost_q12[HARKEN_DECODER_PHRASES];
    uint8_t states[HARKEN_DECODER_STATES];
    uint8_t count;
} harken_decoder_t;

/* What each phoneme costs at this step. All are below 2^13. */
typedef struct {
    int16_t own[HARKEN_PHONEMES], before[HARKEN_PHONEMES], after[HARKEN_PHONEMES];
    int16_t frame[HARKEN_PHONEMES];
    int32_t of_before, of_after; /* still to be added to each of those, as few are used */
    int32_t blank, first, last;
} harken_emissions_t;

#define HARKEN_UNREACHED 0xFFFF
#define HARKEN_ALMOST_ONE_Q24 16261035u /* exp(-1/32), so that a logarithm rounds to nearest */

HARKEN_INLINE int32_t harken_lesser(int32_t a, int32_t b) {
    return a < b ? a : b;
}

HARKEN_INLINE int32_t harken_excess(int32_t value, int32_t limit) {
    return value > limit ? value - limit : 0;
}

HARKEN_INLINE int32_t harken_weighted(int32_t cost, int32_t sixteenths) {
    return (cost * sixteenths + 8) >> 4;
}

/* Minus the log softmax of `count` logits, at most 80, is each of `costs` plus the result. */
static inline int32_t harken_decoder_costs(const harken_decoder_config_t *config,
                                           const int8_t *logits, int count, int16_t *costs) {
    int32_t top = INT8_MIN;
    HARKEN_UNROLL(8)
    for (int i = 0; i < count; i++)
        top = logits[i] > top ? logits[i] : top;
    uint32_t sum_q12 = 0; /* at most 80 * 2^12, so its product with another Q12 fits */
    HARKEN_UNROLL(4)
    for (int i = 0; i < count; i++) {
        const int32_t cost = ((top - logits[i]) * config->nats_per_logit_q12 + 128) >> 8;
        costs[i] = (int16_t)cost;
        if (cost < HARKEN_DECODER_EXP_STEPS)
            sum_q12 += config->exp_q12[cost];
    }
    int32_t filler = 0; /* the log of the sum, by bisection of the same table */
    for (int32_t bit = HARKEN_DECODER_EXP_STEPS / 2; bit > 0; bit >>= 1)
        if (sum_q12 * config->exp_q12[filler + bit] >= HARKEN_ALMOST_ONE_Q24)
            filler += bit;
    return filler;
}

/* The logits are those of half phonemes, the phoneme before, the phoneme after, and spikes. */
static inline void harken_decoder_emissions(const harken_decoder_config_t *config,
                                            const int8_t *logits, harken_emissions_t *heard) {
    int16_t halves[2 * HARKEN_PHONEMES];
    const int32_t of_halves = harken_decoder_costs(config, logits, 2 * HARKEN_PHONEMES, halves);
    logits += 2 * HARKEN_PHONEMES;
    heard->of_before = harken_decoder_costs(config, logits, HARKEN_PHONEMES, heard->before);
    logits += HARKEN_PHONEMES;
    heard->of_after = harken_decoder_costs(config, logits, HARKEN_PHONEMES, heard->after);
    logits += HARKEN_PHONEMES;
    const int32_t of_spikes = harken_decoder_costs(config, logits, HARKEN_PHONEMES, heard->own);
    heard->blank = harken_weighted(heard->own[0] + of_spikes, config->blank_weight);
    heard->first = harken_lesser(2 * (heard->before[0] + heard->of_before), config->no_pause[0]);
    heard->last = harken_lesser(2 * (heard->after[0] + heard->of_after), config->no_pause[1]);
    for (int p = 0; p < HARKEN_PHONEMES; p++) {
        const int32_t frame = harken_lesser(halves[2 * p], halves[2 * p + 1]) + of_halves;
        const int32_t spike = heard->own[p] + of_spikes;
        const int32_t own = spike * config->spike_weight + frame * config->frame_weight;
        heard->own[p] = (int16_t)((own + 8) >> 4);
        heard->frame[p] = (int16_t)frame;
    }
}

/* Replaces the phrases. Returns their number, or -1 for a bad table, which changes nothing. */
static inline int harken_decoder_load(harken_decoder_t *decoder,
                                      const harken_decoder_config_t *config, const uint8_t *table,
                                      size_t size) {
    if (size < 2 || size > 1 + HARKEN_DECODER_STATES || table[0] != HARKEN_TABLE_VERSION ||
        table[size - 1] < HARKEN_TABLE_PHRASE_END)
        return -1;
    int phrases = 0;
    for (size_t i = 1; i < size; i++) {
        const int phoneme = table[i] & HARKEN_TABLE_PHONEME;
        phrases += table[i] >= HARKEN_TABLE_PHRASE_END;
        if (table[i] == HARKEN_TABLE_TWINS_END &&
            (table[i - 1] & ~HARKEN_TABLE_PHONEME) == HARKEN_TABLE_CHAIN_END)
            continue;
        if (phoneme == 0 || phoneme >= HARKEN_PHONEMES || phrases > HARKEN_DECODER_PHRASES)
            return -1;
    }

    decoder->count = (uint8_t)(size - 1);
    harken_memcpy(decoder->states, table + 1, decoder->count);
    harken_memset(decoder->cost, 0xFF, sizeof decoder->cost);
    uint16_t *score_per_cost_q12 = decoder->score_per_cost_q12;
    uint32_t length = 0, longest = 0;
    for (size_t i = 1; i < size; i++) {
        if (table[i] == HARKEN_TABLE_TWINS_END)
            longest = 0;
        else if (++length > longest)
            longest = length;
        if (table[i] >= HARKEN_TABLE_CHAIN_END)
            length = 0;
        if (table[i] >= HARKEN_TABLE_PHRASE_END) {
            *score_per_cost_q12++ = (uint16_t)((255u << 12) / (longest * config->zero_score));
            longest = 0;
        }
    }
    return phrases;
}

/* Writes a score for each phrase: 255 for a path without cost that ends at this step. */
static inline void harken_decoder_step(harken_decoder_t *decoder,
                                       const harken_decoder_config_t *config, const int8_t *logits,
                                       uint8_t *scores) {
    harken_emissions_t heard;
    harken_decoder_emissions(config, logits, &heard);
    const uint16_t *score_per_cost_q12 = decoder->score_per_cost_q12;
    int32_t best = HARKEN_UNREACHED, twin = HARKEN_UNREACHED;
    int32_t arriving = 0, lead_in = heard.first; /* a path may start at any step */
    for (int i = 0; i < decoder->count; i++) {
        const int state = decoder->states[i], phoneme = state & HARKEN_TABLE_PHONEME;
        const int32_t held = decoder->cost[i];
        int32_t cost = HARKEN_UNREACHED;
        /* Costs only grow, so a path that would already score 0 needs no more work. */
        if ((uint32_t)harken_lesser(arriving, held) * *score_per_cost_q12 < 255u << 12) {
            int32_t enter = heard.own[phoneme] + lead_in, wait = config->fading;
            if (state >= HARKEN_TABLE_CHAIN_END) {
                enter += heard.last;
            } else {
                const int next = decoder->states[i + 1] & HARKEN_TABLE_PHONEME;
                int32_t after = heard.after[next], before = heard.before[phoneme];
                wait = harken_lesser(heard.frame[phoneme], heard.frame[next]);
                if (state >= HARKEN_TABLE_WORD_END) {
                    after = harken_lesser(after, heard.after[0]);
                    before = harken_lesser(before, heard.before[0]);
                    wait = harken_lesser(harken_excess(wait, config->foreign[1]),
                                         harken_excess(heard.frame[0], config->foreign[1]) +
                                             config->pause);
                    /* This is where a whole word may slip in. */
                    wait += config->gap_times * (wait + heard.blank);
                } else {
                    wait = harken_excess(wait, config->foreign[0]) >> 1;
                }
                wait += heard.blank + config->wait[phoneme];
                enter += harken_weighted(after + heard.of_after, config->context_weight);
                lead_in = harken_weighted(before + heard.of_before, config->context_weight);
            }
            enter += arriving + config->poor_times * harken_excess(enter, config->poor);
            cost = harken_lesser(harken_lesser(enter, held + wait), HARKEN_UNREACHED);
        }
        arriving = held;
        decoder->cost[i] = (uint16_t)cost;
        if (state < HARKEN_TABLE_CHAIN_END)
            continue;
        arriving = 0;
        lead_in = heard.first;
        best = harken_lesser(best, cost);
        if (state >= HARKEN_TABLE_PHRASE_END) {
            const int32_t loss = (int32_t)((uint32_t)best * *score_per_cost_q12++ >> 12);
            *scores++ = best > twin + config->twin_margin ? 0 : (uint8_t)harken_excess(255, loss);
            best = twin = HARKEN_UNREACHED;
        } else if (decoder->states[i + 1] == HARKEN_TABLE_TWINS_END) {
            twin = best;
            best = HARKEN_UNREACHED;
            i++;
        }
    }
}

#endif

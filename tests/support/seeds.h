/* Random numbers that are the same everywhere, and how far the searching tests go. */
#pragma once

#include "support/test.h"

struct dice {
    uint64_t state;
};

/* From 0 to `sides` - 1. */
size_t roll(struct dice *dice, size_t sides);

#define PICK(dice, array) ((array)[roll(dice, COUNT_OF(array))])

/* T9_EFFORT, or 1: how many times the usual number of seeds and fault points to try. */
size_t effort(void);

/* A search steps through its cases by this: 1, or more in a quick run. */
size_t case_step(void);

/*
 * Tries seeds from 1 on: `count` times the effort, fewer in a quick run, or T9_SEED alone. A
 * failure names its seed.
 */
void for_each_seed(size_t count, void (*property)(struct dice *dice));

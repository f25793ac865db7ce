/* The largest value in each block of a sequence, in each block of blocks, and so on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAXIMA_BLOCK_BITS = 4, MAXIMA_BLOCK = 1 << MAXIMA_BLOCK_BITS };

/* A zeroed struct means that the maxima have not been built. */
struct maxima {
    int64_t *levels[32 / MAXIMA_BLOCK_BITS]; /* rows are counted in 32 bits */
    size_t level_count;
    size_t count; /* of values */
};

/* Returns the lowest level. Fill it with each block's largest value, then call maxima_finish(). */
int64_t *maxima_start(struct maxima *maxima, size_t count);
void maxima_finish(struct maxima *maxima);

void maxima_release(struct maxima *maxima);

/* The first position from `at` on whose block has a value of `least` or more, or one past all. */
size_t maxima_skip(const struct maxima *maxima, size_t at, int64_t least);

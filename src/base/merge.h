/*
 * Visits structs in the order of an integer key, stably, without moving them. It is
 * quick on what traces are: sorted runs, only a few of which overlap at any time.
 */
#pragma once

#include "base/vec.h"

#include <stdint.h>

struct merge_run {
    int64_t key; /* of its next row */
    const char *next, *end;
};

struct merge {
    size_t size, key_offset;
    VEC(struct merge_run) waiting; /* by first key */
    size_t next_waiting;
    VEC(struct merge_run) heap; /* the runs that have begun */
};

void merge_init(struct merge *merge, const void *rows, size_t count, size_t size,
                size_t key_offset);

#define MERGE_INIT(merge, vec, key)                                                                \
    merge_init(merge, (vec).items, (vec).count, VEC_ITEM_SIZE(vec), offsetof(VEC_ITEM(vec), key))

/* NULL after the last. */
const void *merge_next(struct merge *merge);

void merge_release(struct merge *merge);

/* Stable sorting by an integer key. */
#pragma once

#include "containers/vec.h"

#include <stdint.h>

struct keyed {
    int64_t key;
    uint64_t value;
};

typedef VEC(struct keyed) keyed_vec;

/* Stable and linear. */
void sort_keyed(struct keyed *items, size_t count);

/* How many of the structs, sorted by the int64_t at `key_offset`, have a key under `key`. */
size_t count_below(const void *rows, size_t count, size_t size, size_t key_offset, int64_t key);

#define VEC_COUNT_BELOW(vec, field, key)                                                           \
    count_below((vec).items, (vec).count, VEC_ITEM_SIZE(vec), offsetof(VEC_ITEM(vec), field), key)

/* Sorts structs, stably, by the int64_t at `key_offset`. They move. */
void sort_rows(struct vec *rows, size_t size, size_t key_offset);

#define VEC_SORT(vec, key) sort_rows(&(vec).any, VEC_ITEM_SIZE(vec), offsetof(VEC_ITEM(vec), key))

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Rows as SQLite stores them: https://sqlite.org/fileformat2.html#record_format */
#pragma once

#include "containers/vec.h"

#include <stdint.h>

enum { MAX_VARINT_BYTES = 9, MAX_RECORD_VALUES = 48 };

/* The text if there is one, or else the integer, where NULL_INT stands for NULL. */
struct record_value {
    int64_t integer;
    const char *text;
};

typedef VEC(uint8_t) record_bytes;

/* Replaces what `record` holds. */
void record_encode(record_bytes *record, const struct record_value *values, size_t count);

static inline size_t record_varint_size(uint64_t value)
{
    return value >> 56 ? MAX_VARINT_BYTES : (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Both return the end of what they wrote. */
uint8_t *record_put_varint(uint8_t *at, uint64_t value);

static inline uint8_t *put_big_endian(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = size; i-- > 0; value >>= 8)
        at[i] = (uint8_t)value;
    return at + size;
}

/*
 * Bounds-checked reading of little-endian bytes. A read that fails sets `fault`
 * and gives zeros, as does every read after it, so a parser checks once per record.
 * The cursor stays in registers only if all that touches it is inlined.
 */
#pragma once

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cursor_fault {
    CURSOR_OK,
    CURSOR_SHORT,   /* the bytes ran out */
    CURSOR_INVALID, /* the bytes make no sense */
};

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    enum cursor_fault fault;
};

struct bytes {
    const uint8_t *data;
    size_t length;
};

static ALWAYS_INLINE struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){bytes.data, bytes.data + bytes.length, CURSOR_OK};
}

/* The first fault is the one that is kept. */
static ALWAYS_INLINE void cursor_fail(struct cursor *cursor, enum cursor_fault fault)
{
    if (!cursor->fault)
        cursor->fault = fault;
    cursor->at = cursor->end;
}

static ALWAYS_INLINE struct bytes cursor_take(struct cursor *cursor, uint64_t length)
{
    if (length > (size_t)(cursor->end - cursor->at)) {
        cursor_fail(cursor, CURSOR_SHORT);
        length = 0;
    }
    cursor->at += length;
    return (struct bytes){cursor->at - length, (size_t)length};
}

/* For a caller that has checked the bounds itself. */
static ALWAYS_INLINE uint64_t bytes_uint(const uint8_t *at, size_t width)
{
    uint64_t value = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)at[i] << (8 * i);
    return value;
}

enum { LONGEST_LEB128 = 10 };

/* This too needs checked bounds. Returns where the number ends, or NULL if it is too long. */
static ALWAYS_INLINE const uint8_t *bytes_leb128(const uint8_t *at, uint64_t *number)
{
    uint64_t value = 0;
#pragma GCC unroll 10
    for (unsigned i = 0; i < LONGEST_LEB128; i++) {
        uint64_t byte = at[i];
        value |= (byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *number = value;
            return at + i + 1;
        }
    }
    return NULL;
}

/* An unsigned integer of 1 to 8 bytes. */
static ALWAYS_INLINE uint64_t cursor_uint(struct cursor *cursor, size_t width)
{
    if (width > (size_t)(cursor->end - cursor->at)) {
        cursor_fail(cursor, CURSOR_SHORT);
        return 0;
    }
    cursor->at += width;
    return bytes_uint(cursor->at - width, width);
}

/* Bytes that follow their own length, an integer of `width` bytes. */
static ALWAYS_INLINE struct bytes cursor_counted(struct cursor *cursor, size_t width)
{
    return cursor_take(cursor, cursor_uint(cursor, width));
}

static ALWAYS_INLINE uint64_t cursor_leb128(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_uint(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor, CURSOR_INVALID);
    return 0;
}

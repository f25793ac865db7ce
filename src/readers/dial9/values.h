/* dial9's field types: decoding a value, and writing it as JSON. */
#pragma once

#include "readers/dial9/pools.h"

enum field_type {
    FIELD_ABSENT = 0, /* not on the wire: an optional field without a value */
    FIELD_I64 = 1,
    FIELD_F64 = 2,
    FIELD_BOOL = 3,
    FIELD_STRING = 4,
    FIELD_BYTES = 5,
    FIELD_POOLED_STACK = 6,
    FIELD_POOLED_STRING = 7,
    FIELD_STACK = 8,
    FIELD_VARINT = 9,
    FIELD_STRING_MAP = 10,
    FIELD_U8 = 11,
    FIELD_U16 = 12,
    FIELD_U32 = 13,
    FIELD_LIST = 14,
    FIELD_MAP = 15,
    FIELD_OPTIONAL = 0x80,
};

struct value {
    enum field_type type;
    uint64_t number;    /* an integer or a float's bits; a pooled string's number, or a chain id */
    struct bytes bytes; /* of anything else; for a collection, from its count on */
};

bool field_type_is_valid(uint8_t type);

/* `depth` counts the lists and maps around the value. */
void value_decode(struct pools *pools, struct cursor *cursor, uint8_t type, struct value *value,
                  int depth);

/* The most bytes that a value of the type takes, or 0 if it has no such limit. */
size_t field_type_most_bytes(uint8_t type);

static ALWAYS_INLINE uint32_t value_resolve(struct pools *pools, const struct pool *pool,
                                            uint64_t id)
{
    uint32_t number = pool_get(pool, (uint32_t)id);
    if (!number)
        pools->misses++;
    return number;
}

/*
 * Like value_decode(), for a type with a limit when that many bytes are known to be there. Nearly
 * all values take this way. Returns where the value ends, or NULL if it makes no sense.
 */
static ALWAYS_INLINE const uint8_t *value_decode_unchecked(struct pools *pools, const uint8_t *at,
                                                           uint8_t type, struct value *value)
{
    if (type == FIELD_VARINT) {
        value->type = type;
        return bytes_leb128(at, &value->number);
    }
    if (type & FIELD_OPTIONAL && *at++ != 1) {
        value->type = FIELD_ABSENT;
        return at[-1] == 0 ? at : NULL;
    }
    value->type = type & ~FIELD_OPTIONAL;
    if (value->type == FIELD_POOLED_STRING) {
        value->number = value_resolve(pools, &pools->string_numbers, bytes_uint(at, 4));
        return at + 4;
    }
    switch (value->type) {
    case FIELD_VARINT:
        return bytes_leb128(at, &value->number);
    case FIELD_U8:
    case FIELD_BOOL:
        value->number = value->type == FIELD_U8 ? *at : *at != 0;
        return at + 1;
    case FIELD_U16:
        value->number = bytes_uint(at, 2);
        return at + 2;
    case FIELD_U32:
        value->number = bytes_uint(at, 4);
        return at + 4;
    case FIELD_POOLED_STACK:
        value->number = value_resolve(pools, &pools->stacks, bytes_uint(at, 4));
        return at + 4;
    default:
        value->number = bytes_uint(at, 8);
        return at + 8;
    }
}

/* Any integer type will do. NULL_INT for anything else. */
static inline int64_t value_integer(const struct value *value)
{
    const unsigned integers = 1U << FIELD_I64 | 1U << FIELD_BOOL | 1U << FIELD_VARINT |
                              1U << FIELD_U8 | 1U << FIELD_U16 | 1U << FIELD_U32;
    return integers >> value->type & 1 ? (int64_t)value->number : NULL_INT;
}

/* Pooled or not. 0 for anything else. */
static inline str_id value_string(struct pools *pools, const struct value *value)
{
    if (value->type == FIELD_POOLED_STRING)
        return pools_string(pools, (uint32_t)value->number);
    if (value->type != FIELD_STRING)
        return 0;
    return strings_add_text(pools->recording->strings, (const char *)value->bytes.data,
                            value->bytes.length);
}

uint32_t value_chain(const struct pools *pools, const struct value *value);

/* Interns little-endian addresses as a call chain. */
uint32_t chain_intern(struct recording *recording, struct bytes addresses);

/* Steps through a string map: start with the cursor that this gives. */
struct cursor string_map_open(const struct value *value);
bool string_map_next(struct cursor *map, struct bytes *key, struct bytes *text);

void value_add_json(struct buf *out, struct pools *pools, const struct value *value);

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

/* The rarer types, for value_decode(). */
void value_decode_rare(struct pools *pools, struct cursor *cursor, struct value *value, int depth);

static ALWAYS_INLINE void value_resolve(struct pools *pools, const struct id_map *pool,
                                        struct cursor *cursor, struct value *value)
{
    value->number = id_map_get(pool, (int64_t)cursor_uint(cursor, 4));
    pools->misses += !value->number;
}

/* `depth` counts the lists and maps around the value. */
static ALWAYS_INLINE void value_decode(struct pools *pools, struct cursor *cursor, uint8_t type,
                                       struct value *value, int depth)
{
    if (type & FIELD_OPTIONAL) {
        uint64_t present = cursor_uint(cursor, 1);
        if (present != 1) {
            value->type = FIELD_ABSENT;
            if (present)
                cursor_fail(cursor, CURSOR_INVALID);
            return;
        }
    }
    value->type = type & ~FIELD_OPTIONAL;
    if (value->type == FIELD_VARINT) {
        value->number = cursor_leb128(cursor);
    } else if (value->type == FIELD_POOLED_STRING) {
        value_resolve(pools, &pools->string_numbers, cursor, value);
    } else if (value->type == FIELD_U8) {
        value->number = cursor_uint(cursor, 1);
    } else {
        struct cursor in_memory;
        cursor_assign(&in_memory, cursor);
        value_decode_rare(pools, &in_memory, value, depth);
        cursor_assign(cursor, &in_memory);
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

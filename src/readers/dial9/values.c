#include "readers/dial9/values.h"

#include "base/limits.h"
#include "text/json.h"

#include <inttypes.h>
#include <string.h>

enum { ADDRESS_BYTES = 8 };

/* perf puts these in a chain to say that kernel or user frames follow. */
#define FIRST_PERF_MARKER (UINT64_MAX - 4094)

bool field_type_is_valid(uint8_t type)
{
    unsigned plain = type & ~(unsigned)FIELD_OPTIONAL;
    return plain >= FIELD_I64 && plain <= FIELD_MAP;
}

static void decode_tagged(struct pools *pools, struct cursor *cursor, struct value *value,
                          int depth)
{
    uint8_t type = (uint8_t)cursor_uint(cursor, 1);
    *value = (struct value){0};
    if (field_type_is_valid(type) && depth <= DEEPEST_DIAL9_VALUE)
        value_decode(pools, cursor, type, value, depth);
    else
        cursor_fail(cursor, CURSOR_INVALID);
}

static struct bytes skip_collection(struct pools *pools, struct cursor *cursor,
                                    enum field_type type, int depth)
{
    const uint8_t *start = cursor->at;
    uint64_t count = cursor_uint(cursor, 4) * (type == FIELD_LIST ? 1 : 2);
    for (struct value item; count > 0 && !cursor->fault; count--) {
        if (type == FIELD_STRING_MAP)
            cursor_counted(cursor, 4);
        else
            decode_tagged(pools, cursor, &item, depth + 1);
    }
    return (struct bytes){start, (size_t)(cursor->at - start)};
}

size_t field_type_most_bytes(uint8_t type)
{
    static const uint8_t most[FIELD_MAP + 1] = {
        [FIELD_I64] = 8,          [FIELD_F64] = 8,           [FIELD_BOOL] = 1,
        [FIELD_POOLED_STACK] = 4, [FIELD_POOLED_STRING] = 4, [FIELD_VARINT] = LONGEST_LEB128,
        [FIELD_U8] = 1,           [FIELD_U16] = 2,           [FIELD_U32] = 4};
    size_t bytes = most[type & ~FIELD_OPTIONAL];
    return bytes ? bytes + (type >= FIELD_OPTIONAL) : 0;
}

/* Near the end of the input, this decodes from a padded copy. */
static void decode_limited(struct pools *pools, struct cursor *cursor, uint8_t type,
                           struct value *value)
{
    uint8_t padded[1 + LONGEST_LEB128] = {0};
    size_t left = (size_t)(cursor->end - cursor->at);
    const uint8_t *start = left < sizeof padded ? memcpy(padded, cursor->at, left) : cursor->at;
    const uint8_t *end = value_decode_unchecked(pools, start, type, value);
    if (end)
        cursor_take(cursor, (size_t)(end - start));
    else
        cursor_fail(cursor, CURSOR_INVALID);
}

void value_decode(struct pools *pools, struct cursor *cursor, uint8_t type, struct value *value,
                  int depth)
{
    if (field_type_most_bytes(type) > 0) {
        decode_limited(pools, cursor, type, value);
        return;
    }
    uint64_t present = type & FIELD_OPTIONAL ? cursor_uint(cursor, 1) : 1;
    value->type = present == 1 ? type & ~FIELD_OPTIONAL : FIELD_ABSENT;
    if (present > 1)
        cursor_fail(cursor, CURSOR_INVALID);
    else if (value->type == FIELD_STRING || value->type == FIELD_BYTES)
        value->bytes = cursor_counted(cursor, 4);
    else if (value->type == FIELD_STACK)
        value->bytes = cursor_take(cursor, cursor_uint(cursor, 4) * ADDRESS_BYTES);
    else if (present)
        value->bytes = skip_collection(pools, cursor, value->type, depth);
    if (value->type == FIELD_STRING && value->bytes.length > LONGEST_TEXT_BYTES)
        cursor_fail(cursor, CURSOR_INVALID);
}

uint32_t chain_intern(struct recording *recording, struct bytes addresses)
{
    uint64_t usual[128];
    size_t count = addresses.length / ADDRESS_BYTES;
    uint64_t *chain = count <= COUNT_OF(usual) ? usual : mem_resize(NULL, count, sizeof *chain);
    size_t kept = 0;
    for (struct cursor cursor = cursor_over(addresses); count > 0; count--) {
        chain[kept] = cursor_uint(&cursor, ADDRESS_BYTES);
        kept += chain[kept] < FIRST_PERF_MARKER;
    }
    uint32_t id = recording_add_chain(recording, chain, kept);
    if (chain != usual)
        mem_free(chain);
    return id;
}

uint32_t value_chain(const struct pools *pools, const struct value *value)
{
    if (value->type == FIELD_STACK)
        return chain_intern(pools->recording, value->bytes);
    return value->type == FIELD_POOLED_STACK ? (uint32_t)value->number : 0;
}

static struct cursor open_collection(const struct value *value)
{
    struct cursor cursor = cursor_over(value->bytes);
    cursor_uint(&cursor, 4);
    return cursor;
}

struct cursor string_map_open(const struct value *value)
{
    return value->type == FIELD_STRING_MAP ? open_collection(value) : (struct cursor){0};
}

bool string_map_next(struct cursor *map, struct bytes *key, struct bytes *text)
{
    if (map->at == map->end)
        return false;
    *key = cursor_counted(map, 4);
    *text = cursor_counted(map, 4);
    return true;
}

static void add_json_bytes(struct buf *out, struct bytes text)
{
    json_add_text(out, (const char *)text.data, text.length);
}

static void add_json_chain(struct buf *out, const struct pools *pools, uint32_t chain_id)
{
    struct interned chain = {0};
    if (chain_id)
        chain = interner_get(&pools->recording->chains, chain_id);
    buf_add_char(out, '[');
    for (size_t i = 0; i < chain.length / ADDRESS_BYTES; i++) {
        json_separate(out);
        buf_printf(out, "\"0x%" PRIx64 "\"", ((const uint64_t *)chain.bytes)[i]);
    }
    buf_add_char(out, ']');
}

static void add_json_string_map(struct buf *out, const struct value *value)
{
    struct cursor map = string_map_open(value);
    buf_add_char(out, '{');
    for (struct bytes key, text; string_map_next(&map, &key, &text);) {
        json_separate(out);
        add_json_bytes(out, key);
        buf_add_char(out, ':');
        add_json_bytes(out, text);
    }
    buf_add_char(out, '}');
}

static void add_json_list(struct buf *out, struct pools *pools, const struct value *value)
{
    buf_add_char(out, '[');
    for (struct cursor items = open_collection(value); items.at < items.end;) {
        struct value item;
        decode_tagged(pools, &items, &item, 0);
        json_separate(out);
        value_add_json(out, pools, &item);
    }
    buf_add_char(out, ']');
}

/* JSON keys are strings, so a number is quoted. A key that is a collection has no JSON form. */
static void add_json_key(struct buf *out, struct pools *pools, const struct value *key)
{
    struct buf text = {0};
    if (key->type != FIELD_MAP && key->type != FIELD_LIST)
        value_add_json(&text, pools, key);
    if (buf_string(&text)[0] == '"')
        buf_add_string(out, text.data);
    else
        json_add_string(out, buf_string(&text));
    buf_release(&text);
}

static void add_json_map(struct buf *out, struct pools *pools, const struct value *value)
{
    buf_add_char(out, '{');
    for (struct cursor items = open_collection(value); items.at < items.end;) {
        struct value key, item;
        decode_tagged(pools, &items, &key, 0);
        decode_tagged(pools, &items, &item, 0);
        json_separate(out);
        add_json_key(out, pools, &key);
        buf_add_char(out, ':');
        value_add_json(out, pools, &item);
    }
    buf_add_char(out, '}');
}

static double as_double(uint64_t bits)
{
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

void value_add_json(struct buf *out, struct pools *pools, const struct value *value)
{
    switch (value->type) {
    case FIELD_ABSENT:
        buf_add_string(out, "null");
        break;
    case FIELD_BOOL:
        buf_add_string(out, value->number ? "true" : "false");
        break;
    case FIELD_F64:
        json_add_real(out, as_double(value->number));
        break;
    case FIELD_STRING:
        add_json_bytes(out, value->bytes);
        break;
    case FIELD_POOLED_STRING:
        json_add_string(out, strings_get(pools->recording->strings, value_string(pools, value)));
        break;
    case FIELD_BYTES:
        json_add_hex(out, value->bytes.data, value->bytes.length);
        break;
    case FIELD_STACK:
    case FIELD_POOLED_STACK:
        add_json_chain(out, pools, value_chain(pools, value));
        break;
    case FIELD_STRING_MAP:
        add_json_string_map(out, value);
        break;
    case FIELD_LIST:
        add_json_list(out, pools, value);
        break;
    case FIELD_MAP:
        add_json_map(out, pools, value);
        break;
    default:
        /* As in every table, a u64 keeps its bits. SQLite would round it to a float. */
        buf_add_integer(out, (int64_t)value->number);
    }
}

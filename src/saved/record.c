#include "saved/record.h"

#include "model/rows.h"

#include <assert.h>
#include <string.h>

/* SQLite's serial types. TYPE_ZERO + 1 is the type of the integer 1. */
enum { TYPE_NULL = 0, TYPE_ZERO = 8, TYPE_EMPTY_TEXT = 13 };

/* Indexed by the number of bytes that an integer needs beyond the byte with its sign. */
static const struct {
    uint8_t type, size;
} integer_forms[8] = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 6}, {5, 6}, {6, 8}, {6, 8}};

uint8_t *record_put_varint(uint8_t *at, uint64_t value)
{
    /* Each byte holds seven bits, except a ninth, which holds eight. */
    bool has_ninth = value >> 56 != 0;
    uint64_t head = has_ninth ? value >> 8 : value;
    int shift = has_ninth ? 49 : 0;
    while (head >> shift > 0x7f)
        shift += 7;
    for (; shift > 0; shift -= 7)
        *at++ = (uint8_t)(head >> shift | 0x80);
    if (has_ninth)
        *at++ = (uint8_t)(head | 0x80);
    *at++ = (uint8_t)(has_ninth ? value : value & 0x7f);
    return at;
}

/* Always writes eight bytes, and returns how many are used. Sizes vary too much to branch on. */
static size_t put_integer(uint8_t *type, uint8_t *at, int64_t value)
{
    if (value == NULL_INT) {
        *type = TYPE_NULL;
        return 0;
    }
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    int form = (64 - __builtin_clzll(magnitude | 1)) / 8;
    size_t size = integer_forms[form].size;
    uint64_t bytes = (uint64_t)value << (64 - 8 * size);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        bytes = __builtin_bswap64(bytes);
    memcpy(at, &bytes, sizeof bytes);
    bool is_bit = (uint64_t)value <= 1;
    *type = is_bit ? (uint8_t)(TYPE_ZERO + value) : integer_forms[form].type;
    return size - is_bit;
}

/* The header starts with one byte for each type. A long text's type needs more, and moves the
 * body. */
void record_encode(record_bytes *record, const struct record_value *values, size_t count)
{
    assert(count <= MAX_RECORD_VALUES);
    enum { MOST_BESIDE_TEXT = 1 + MAX_RECORD_VALUES * MAX_VARINT_BYTES };
    if (record->capacity < MOST_BESIDE_TEXT)
        VEC_RESERVE(*record, MOST_BESIDE_TEXT);
    uint8_t *bytes = record->items;
    size_t type_at = 1, body_at = 1 + count, end = body_at;
    for (const struct record_value *value = values; value < values + count; value++) {
        if (!value->text) {
            end += put_integer(bytes + type_at++, bytes + end, value->integer);
            continue;
        }
        size_t length = strlen(value->text);
        record->count = end;
        VEC_RESERVE(*record, length + MOST_BESIDE_TEXT);
        bytes = record->items;
        uint8_t type[MAX_VARINT_BYTES];
        size_t extra =
            (size_t)(record_put_varint(type, TYPE_EMPTY_TEXT + 2 * (uint64_t)length) - type) - 1;
        if (extra) {
            memmove(bytes + body_at + extra, bytes + body_at, end - body_at);
            memcpy(bytes + type_at + 1, type + 1, extra);
        }
        bytes[type_at] = type[0];
        memcpy(bytes + end + extra, value->text, length);
        type_at += 1 + extra;
        body_at += extra;
        end += extra + length;
    }
    assert(body_at < 0x80); /* few values are text, so the header's own size fits in a byte */
    bytes[0] = (uint8_t)body_at;
    record->count = end;
}

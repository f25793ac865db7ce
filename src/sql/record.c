#include "sql/record.h"

#include "model/rows.h"

#include <assert.h>
#include <string.h>

/* Serial types. Types 1 to 6 are integers of the sizes in `integer_sizes`. */
enum { TYPE_NULL = 0, TYPE_INT64 = 6, TYPE_ZERO = 8, TYPE_ONE = 9, TYPE_EMPTY_TEXT = 13 };

static const uint8_t integer_sizes[TYPE_ONE + 1] = {0, 1, 2, 3, 4, 6, 8};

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

static uint8_t integer_type(int64_t value)
{
    if (value == NULL_INT)
        return TYPE_NULL;
    if (value == 0 || value == 1)
        return (uint8_t)(TYPE_ZERO + value);
    int64_t magnitude = value < 0 ? ~value : value;
    uint8_t type = 1;
    while (type < TYPE_INT64 && magnitude >> (8 * integer_sizes[type] - 1) != 0)
        type++;
    return type;
}

/* Few values are text, and the rest take a byte each, so the header's own size fits in one byte. */
void record_encode(record_bytes *record, const struct record_value *values, size_t count)
{
    assert(count <= MAX_RECORD_VALUES);
    uint8_t header[1 + MAX_RECORD_VALUES * MAX_VARINT_BYTES];
    uint8_t *at = header + 1;
    size_t sizes[MAX_RECORD_VALUES];
    size_t body_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (values[i].text) {
            sizes[i] = strlen(values[i].text);
            at = record_put_varint(at, TYPE_EMPTY_TEXT + 2 * (uint64_t)sizes[i]);
        } else {
            *at = integer_type(values[i].integer);
            sizes[i] = integer_sizes[*at++];
        }
        body_size += sizes[i];
    }
    size_t header_size = (size_t)(at - header);
    assert(header_size < 0x80);
    header[0] = (uint8_t)header_size;

    record->count = 0;
    VEC_RESERVE(*record, header_size + body_size);
    record->count = header_size + body_size;
    memcpy(record->items, header, header_size);
    at = record->items + header_size;
    for (size_t i = 0; i < count; at += sizes[i++]) {
        if (values[i].text)
            memcpy(at, values[i].text, sizes[i]);
        else
            put_big_endian(at, (uint64_t)values[i].integer, sizes[i]);
    }
}

#include "export/protobuf.h"

#include <string.h>

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_COUNTED = 2 };
enum { LONGEST_VARINT = 10 };

static size_t encode_varint(uint8_t *bytes, uint64_t value)
{
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (uint8_t)(value | 0x80);
    bytes[length++] = (uint8_t)value;
    return length;
}

static void add_tagged(struct buf *out, unsigned field, enum wire_type type, uint64_t value)
{
    uint8_t bytes[2 * LONGEST_VARINT];
    size_t length = encode_varint(bytes, field << 3 | type);
    if (type == WIRE_FIXED64) {
        for (unsigned shift = 0; shift < 64; shift += 8)
            bytes[length++] = (uint8_t)(value >> shift);
    } else {
        length += encode_varint(bytes + length, value);
    }
    buf_add(out, bytes, length);
}

void proto_int(struct buf *out, unsigned field, int64_t value)
{
    add_tagged(out, field, WIRE_VARINT, (uint64_t)value);
}

void proto_fixed64(struct buf *out, unsigned field, uint64_t value)
{
    add_tagged(out, field, WIRE_FIXED64, value);
}

void proto_string(struct buf *out, unsigned field, const char *text)
{
    add_tagged(out, field, WIRE_COUNTED, strlen(text));
    buf_add_string(out, text);
}

/* Leaves one byte for the length, which is enough for most messages. */
size_t proto_begin(struct buf *out, unsigned field)
{
    add_tagged(out, field, WIRE_COUNTED, 0);
    return out->length;
}

void proto_end(struct buf *out, size_t begun)
{
    uint8_t prefix[LONGEST_VARINT];
    size_t length = out->length - begun;
    size_t extra = encode_varint(prefix, length) - 1;
    if (extra > 0) {
        buf_repeat(out, 0, extra);
        memmove(out->data + begun + extra, out->data + begun, length);
    }
    memcpy(out->data + begun - 1, prefix, extra + 1);
}

void proto_packed(struct buf *out, int64_t value)
{
    uint8_t bytes[LONGEST_VARINT];
    buf_add(out, bytes, encode_varint(bytes, (uint64_t)value));
}

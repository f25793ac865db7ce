#include "export/protobuf.h"

#include <string.h>

void proto_make_room(struct buf *out)
{
    buf_repeat(out, 0, PROTO_LONGEST_FIELD);
    buf_truncate(out, out->length - PROTO_LONGEST_FIELD);
}

void proto_fixed64(struct buf *out, unsigned field, uint64_t value)
{
    char bytes[PROTO_LONGEST_FIELD], *end = proto_put_varint(bytes, field << 3 | PROTO_FIXED64);
    for (unsigned shift = 0; shift < 64; shift += 8)
        *end++ = (char)(value >> shift);
    buf_add(out, bytes, (size_t)(end - bytes));
}

void proto_string(struct buf *out, unsigned field, const char *text)
{
    proto_tagged(out, field, PROTO_COUNTED, strlen(text));
    buf_add_string(out, text);
}

void proto_end_long(struct buf *out, size_t begun)
{
    char prefix[PROTO_LONGEST_VARINT];
    size_t length = out->length - begun;
    size_t extra = (size_t)(proto_put_varint(prefix, length) - prefix) - 1;
    buf_repeat(out, 0, extra);
    memmove(out->data + begun + extra, out->data + begun, length);
    memcpy(out->data + begun - 1, prefix, extra + 1);
}

void proto_packed(struct buf *out, int64_t value)
{
    char bytes[PROTO_LONGEST_VARINT];
    buf_add(out, bytes, (size_t)(proto_put_varint(bytes, (uint64_t)value) - bytes));
}

/*
 * Writing the Protocol Buffers wire format. Each function appends one field. A timeline has
 * hundreds of millions, so the common ones are inline.
 */
#pragma once

#include "containers/buf.h"

#include <stdint.h>

enum proto_type { PROTO_VARINT = 0, PROTO_FIXED64 = 1, PROTO_COUNTED = 2 };
enum { PROTO_LONGEST_VARINT = 10, PROTO_LONGEST_FIELD = 2 * PROTO_LONGEST_VARINT };

static inline char *proto_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

void proto_make_room(struct buf *out);

static inline void proto_tagged(struct buf *out, unsigned field, enum proto_type type,
                                uint64_t value)
{
    if (out->capacity - out->length <= PROTO_LONGEST_FIELD)
        proto_make_room(out);
    char *start = out->data, *end = proto_put_varint(start + out->length, field << 3 | type);
    end = proto_put_varint(end, value);
    *end = '\0';
    out->length = (size_t)(end - start);
}

/* Any of the varint types. A negative one takes ten bytes. */
static inline void proto_int(struct buf *out, unsigned field, int64_t value)
{
    proto_tagged(out, field, PROTO_VARINT, (uint64_t)value);
}

void proto_fixed64(struct buf *out, unsigned field, uint64_t value);
void proto_string(struct buf *out, unsigned field, const char *text);

/*
 * A nested message or a packed list is what is appended between this and proto_end(). It leaves one
 * byte for the length, which is enough for most.
 */
static inline size_t proto_begin(struct buf *out, unsigned field)
{
    proto_tagged(out, field, PROTO_COUNTED, 0);
    return out->length;
}

void proto_end_long(struct buf *out, size_t begun);

static inline void proto_end(struct buf *out, size_t begun)
{
    if (out->length - begun < 0x80)
        out->data[begun - 1] = (char)(out->length - begun);
    else
        proto_end_long(out, begun);
}

/* An item of a packed list. */
void proto_packed(struct buf *out, int64_t value);

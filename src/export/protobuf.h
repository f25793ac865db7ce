/* Writing the Protocol Buffers wire format. Each function appends one field. */
#pragma once

#include "containers/buf.h"

#include <stdint.h>

/* Any of the varint types. A negative one takes ten bytes. */
void proto_int(struct buf *out, unsigned field, int64_t value);
void proto_fixed64(struct buf *out, unsigned field, uint64_t value);
void proto_string(struct buf *out, unsigned field, const char *text);

/* A nested message or a packed list is what is appended between these two. */
size_t proto_begin(struct buf *out, unsigned field);
void proto_end(struct buf *out, size_t begun);

/* An item of a packed list. */
void proto_packed(struct buf *out, int64_t value);

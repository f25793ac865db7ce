/* Reads Protocol Buffers by field number. It shares no code with the writer. */
#pragma once

#include "containers/cursor.h"

struct proto_field {
    uint64_t number;
    uint64_t value;     /* of a varint or a fixed64 */
    struct bytes bytes; /* of a string, a message or a packed list */
};

/* False at the end. A malformed message fails the test. */
bool proto_next(struct cursor *message, struct proto_field *field);

/* The `index`th field with that number, from 0. A missing one is all zeros. */
struct proto_field proto_nth(struct bytes message, uint64_t number, size_t index);
#define proto_get(message, number) proto_nth(message, number, 0)

/* The message in a repeated field whose own field 1 is `id`. There must be one. */
struct bytes proto_entry(struct bytes message, uint64_t number, uint64_t id);

const char *proto_text(struct proto_field field);

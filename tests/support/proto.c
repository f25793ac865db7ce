#include "support/proto.h"

#include "support/test.h"

bool proto_next(struct cursor *message, struct proto_field *field)
{
    if (message->at == message->end)
        return false;
    uint64_t tag = cursor_leb128(message);
    *field = (struct proto_field){tag >> 3};
    if ((tag & 7) == 0)
        field->value = cursor_leb128(message);
    else if ((tag & 7) == 1)
        field->value = cursor_uint(message, 8);
    else if ((tag & 7) == 2)
        field->bytes = cursor_take(message, cursor_leb128(message));
    else
        cursor_fail(message, CURSOR_INVALID);
    if (message->fault || !field->number)
        fail_at(HERE, "malformed protobuf");
    return true;
}

struct proto_field proto_nth(struct bytes message, uint64_t number, size_t index)
{
    if (message.length == 0)
        return (struct proto_field){0};
    struct cursor cursor = cursor_over(message);
    for (struct proto_field field; proto_next(&cursor, &field);) {
        if (field.number == number && index-- == 0)
            return field;
    }
    return (struct proto_field){0};
}

struct bytes proto_entry(struct bytes message, uint64_t number, uint64_t id)
{
    struct cursor cursor = cursor_over(message);
    for (struct proto_field field; proto_next(&cursor, &field);) {
        if (field.number == number && proto_get(field.bytes, 1).value == id)
            return field.bytes;
    }
    fail_at(HERE, "field %d has no entry %d", (int)number, (int)id);
}

const char *proto_text(struct proto_field field)
{
    return textf("%.*s", (int)field.bytes.length,
                 field.bytes.data ? (const char *)field.bytes.data : "");
}

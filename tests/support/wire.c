#include "support/wire.h"

#include <string.h>

enum { MAX_TIME_DELTA = 0xffffff };

void trace_put(struct trace *t, uint64_t number, size_t width)
{
    unsigned char bytes[sizeof number];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(number >> (8 * i));
    buf_add(&t->bytes, bytes, width);
}

static void put_varint(struct trace *t, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        trace_put(t, number | 0x80, 1);
    trace_put(t, number, 1);
}

static void put_string(struct trace *t, const char *text, size_t length_width)
{
    trace_put(t, strlen(text), length_width);
    buf_add_string(&t->bytes, text);
}

static void put_stack(struct trace *t, const uint64_t *addresses, size_t count)
{
    trace_put(t, count, 4);
    for (size_t i = 0; i < count; i++)
        trace_put(t, addresses[i], 8);
}

static void clear(struct interner *interner)
{
    interner_release(interner);
    *interner = (struct interner){0};
}

static void forget_batch(struct trace *t)
{
    clear(&t->schemas);
    clear(&t->strings);
    clear(&t->stacks);
    t->time_base = 0;
}

void trace_batch(struct trace *t)
{
    forget_batch(t);
    buf_add(&t->bytes, "TRC\0\1", 5);
}

static void open_first_batch(struct trace *t)
{
    if (t->bytes.length == 0)
        trace_batch(t);
}

static void start_frame(struct trace *t, enum wire_tag tag)
{
    open_first_batch(t);
    trace_put(t, tag, 1);
}

/* Whether the bytes are new to the interner. */
static bool enter(struct interner *interner, const void *bytes, size_t length, uint32_t *id)
{
    size_t known = interner->entries.count;
    *id = interner_add(interner, bytes, length);
    return interner->entries.count > known;
}

unsigned trace_schema(struct trace *t, const char *name, bool timed,
                      const struct wire_field *fields, size_t count)
{
    open_first_batch(t);
    struct buf *signature = &t->scratch;
    buf_truncate(signature, 0);
    buf_add(signature, name, strlen(name) + 1);
    buf_add_char(signature, (char)timed);
    for (size_t i = 0; i < count; i++) {
        buf_add(signature, fields[i].name, strlen(fields[i].name) + 1);
        buf_add_char(signature, (char)fields[i].type);
    }
    uint32_t id;
    if (!enter(&t->schemas, signature->data, signature->length, &id))
        return id;
    start_frame(t, TAG_SCHEMA);
    trace_put(t, id, 2);
    put_string(t, name, 2);
    trace_put(t, timed, 1);
    trace_put(t, count, 2);
    for (size_t i = 0; i < count; i++) {
        put_string(t, fields[i].name, 2);
        trace_put(t, fields[i].type, 1);
    }
    return id;
}

void trace_annotate(struct trace *t, unsigned type_id, unsigned field, const char *key,
                    const char *value)
{
    start_frame(t, TAG_ANNOTATIONS);
    put_varint(t, type_id);
    trace_put(t, 1, 2);
    trace_put(t, field, 2);
    put_string(t, key, 2);
    put_string(t, value, 4);
}

void trace_pool_string(struct trace *t, uint32_t id, const char *text)
{
    start_frame(t, TAG_STRINGS);
    trace_put(t, 1, 4);
    trace_put(t, id, 4);
    put_string(t, text, 4);
}

void trace_pool_stack(struct trace *t, uint32_t id, const uint64_t *addresses, size_t count)
{
    start_frame(t, TAG_STACKS);
    trace_put(t, 1, 4);
    trace_put(t, id, 4);
    put_stack(t, addresses, count);
}

static void trace_time_base(struct trace *t, uint64_t ns)
{
    start_frame(t, TAG_TIME);
    trace_put(t, ns, 8);
    t->time_base = ns;
}

static unsigned base_type(const struct wire_field *field)
{
    return field->type & ~(unsigned)WIRE_OPTIONAL;
}

/* The field's pool id. Writes the entries that it, or anything nested in it, adds to the pools. */
static uint32_t pool(struct trace *t, const struct wire_field *field)
{
    uint32_t id = (uint32_t)field->number;
    if (base_type(field) == WIRE_POOLED_STRING && field->text &&
        enter(&t->strings, field->text, strlen(field->text) + 1, &id))
        trace_pool_string(t, id, field->text);
    if (base_type(field) == WIRE_POOLED_STACK && field->addresses &&
        enter(&t->stacks, field->addresses, field->count * sizeof(uint64_t), &id))
        trace_pool_stack(t, id, field->addresses, field->count);
    for (size_t i = 0; field->items && i < field->count; i++)
        pool(t, &field->items[i]);
    return id;
}

static void put_value(struct trace *t, const struct wire_field *field);

static void put_collection(struct trace *t, const struct wire_field *field)
{
    trace_put(t, base_type(field) == WIRE_LIST ? field->count : field->count / 2, 4);
    for (size_t i = 0; field->strings && i < field->count; i++)
        put_string(t, field->strings[i], 4);
    for (size_t i = 0; field->items && i < field->count; i++) {
        trace_put(t, field->items[i].type, 1);
        put_value(t, &field->items[i]);
    }
}

static void put_value(struct trace *t, const struct wire_field *field)
{
    static const size_t widths[] = {
        [WIRE_I64] = 8, [WIRE_BOOL] = 1, [WIRE_U8] = 1, [WIRE_U16] = 2, [WIRE_U32] = 4};
    uint64_t bits;
    switch (base_type(field)) {
    case WIRE_F64:
        memcpy(&bits, &field->real, sizeof bits);
        trace_put(t, bits, 8);
        break;
    case WIRE_STRING:
    case WIRE_BYTES:
        put_string(t, field->text ? field->text : "", 4);
        break;
    case WIRE_POOLED_STACK:
    case WIRE_POOLED_STRING:
        trace_put(t, pool(t, field), 4);
        break;
    case WIRE_STACK:
        put_stack(t, field->addresses, field->addresses ? field->count : 0);
        break;
    case WIRE_VARINT:
        put_varint(t, field->number);
        break;
    case WIRE_STRING_MAP:
    case WIRE_LIST:
    case WIRE_MAP:
        put_collection(t, field);
        break;
    default:
        trace_put(t, field->number, widths[base_type(field)]);
    }
}

void trace_event(struct trace *t, const char *name, int64_t ts, const struct wire_field *fields,
                 size_t count)
{
    bool timed = ts != UNTIMED;
    unsigned type_id = trace_schema(t, name, timed, fields, count);
    for (size_t i = 0; i < count; i++)
        pool(t, &fields[i]);
    if (timed && (uint64_t)ts - t->time_base > MAX_TIME_DELTA)
        trace_time_base(t, (uint64_t)ts);
    start_frame(t, TAG_EVENT);
    trace_put(t, type_id, 2);
    if (timed) {
        trace_put(t, (uint64_t)ts - t->time_base, 3);
        t->time_base = (uint64_t)ts;
    }
    for (size_t i = 0; i < count; i++) {
        if (fields[i].type & WIRE_OPTIONAL)
            trace_put(t, !fields[i].absent, 1);
        if (!fields[i].absent)
            put_value(t, &fields[i]);
    }
}

void trace_release(struct trace *t)
{
    forget_batch(t);
    interner_release(&t->frames);
    buf_release(&t->bytes);
    buf_release(&t->scratch);
    *t = (struct trace){0};
}

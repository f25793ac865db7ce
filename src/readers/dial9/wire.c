/*
 * A trace is a series of batches, one thread's each. A batch starts with the file
 * header, and has schemas, pools and a time base of its own.
 *
 * Frames carry no length, so the end of one is found by decoding it. A frame is
 * decoded from the stream's window and takes effect only if it was whole; one that
 * runs off the window is tried again with a larger window. After bytes that make no
 * sense, the only safe place to go on is the next header.
 *
 * A pool entry may come after its first use. From the first event that needs one,
 * events are held back, so that they keep their order, until the batch ends.
 */
#include "readers/dial9/wire.h"

#include "base/limits.h"
#include "readers/reader.h"
#include "text/text.h"

#include <string.h>

enum frame_tag {
    FRAME_SCHEMA = 1,
    FRAME_EVENT = 2,
    FRAME_STRING_POOL = 3,
    FRAME_STACK_POOL = 4,
    FRAME_TIME_BASE = 5,
    FRAME_ANNOTATIONS = 6,
    FRAME_HEADER = 'T',
};

enum { EVENT_HEAD_BYTES = 1 + 2 + 3 }; /* the tag, the type id and the time */

static const uint8_t header[WIRE_HEADER_BYTES] = {'T', 'R', 'C', 0, WIRE_VERSION};

struct held_event {
    const struct schema *schema;
    int64_t ts_ns;
    size_t start, length; /* in held_bytes */
};

struct wire {
    const struct wire_sink *sink;
    struct wire_result result;
    struct pools pools;
    uint64_t time_base;
    bool is_last_window;

    struct interner schema_definitions; /* numbers the entries of `schemas` */
    VEC(struct schema *) schemas;
    VEC(struct schema *) by_type_id; /* of the current batch; NULL where there is none */
    VEC(uint16_t) type_ids;          /* the ids that have a schema */
    VEC(struct value) values;

    VEC(struct held_event) held;
    struct buf held_bytes;
};

static str_id intern(struct wire *wire, struct bytes text)
{
    return strings_add_text(wire->pools.recording->strings, (const char *)text.data, text.length);
}

static const char *intern_text(struct wire *wire, struct bytes text)
{
    return strings_get(wire->pools.recording->strings, intern(wire, text));
}

static inline struct schema *find_schema(const struct wire *wire, uint64_t type_id)
{
    return type_id < wire->by_type_id.count ? wire->by_type_id.items[type_id] : NULL;
}

/* Decodes an event's fields, and says whether their pool entries were all known. */
static bool decode_values(struct wire *wire, struct cursor *cursor, struct wire_event *event)
{
    const struct field *fields = event->schema->fields.items;
    size_t count = event->schema->fields.count;
    struct value *values = wire->values.items;
    const uint8_t *start = cursor->at;
    wire->pools.misses = 0;
    for (size_t i = 0; i < count; i++)
        value_decode(&wire->pools, cursor, fields[i].type, &values[i], 0);
    values[count].type = FIELD_ABSENT;
    event->values = values;
    event->encoded = (struct bytes){start, (size_t)(cursor->at - start)};
    event->pools = &wire->pools;
    return wire->pools.misses == 0;
}

static void release_held_events(struct wire *wire)
{
    const uint8_t *bytes = (const uint8_t *)buf_string(&wire->held_bytes);
    VEC_EACH (held, wire->held) {
        struct cursor cursor = cursor_over((struct bytes){bytes + held->start, held->length});
        struct wire_event event = {.schema = held->schema, .ts_ns = held->ts_ns};
        decode_values(wire, &cursor, &event);
        wire->result.unresolved += (int64_t)wire->pools.misses;
        wire->sink->event(wire->sink->context, &event);
    }
    wire->held.count = 0;
    buf_truncate(&wire->held_bytes, 0);
}

/*
 * A crash or an unfinished download leaves blocks of zeros, and no frame starts with a zero. An
 * event that runs into such a block still decodes, but with a wrong time or worker.
 */
static void refuse_if_zeroed(const struct wire *wire, struct cursor *cursor)
{
    if (cursor->fault || cursor->at[-1] != 0)
        return;
    if (cursor->at < cursor->end && *cursor->at == 0)
        cursor_fail(cursor, CURSOR_INVALID);
    else if (cursor->at == cursor->end && !wire->is_last_window)
        cursor_take(cursor, 1); /* asks for a larger window */
}

static void read_event(struct wire *wire, struct cursor *cursor)
{
    struct wire_event event = {.schema = find_schema(wire, cursor_uint(cursor, 2))};
    if (!event.schema) {
        cursor_fail(cursor, CURSOR_INVALID);
        return;
    }
    uint64_t time = wire->time_base + (event.schema->timed ? cursor_uint(cursor, 3) : 0);
    bool resolved = decode_values(wire, cursor, &event);
    refuse_if_zeroed(wire, cursor);
    if (time >= LATEST_TIME)
        cursor_fail(cursor, CURSOR_INVALID);
    if (cursor->fault)
        return;
    wire->time_base = time;
    event.ts_ns = event.schema->timed ? (int64_t)time : NULL_INT;
    if (resolved && wire->held.count == 0) {
        wire->sink->event(wire->sink->context, &event);
        return;
    }
    VEC_PUSH(wire->held, event.schema, event.ts_ns, wire->held_bytes.length, event.encoded.length);
    buf_add(&wire->held_bytes, event.encoded.data, event.encoded.length);
}

/*
 * The fast path for a series of usual events, which are timed, of limited size, and well inside the
 * window. Checks bounds once for each event. Returns the first frame of any other kind.
 */
static const uint8_t *read_usual_events(struct wire *wire, const uint8_t *at, const uint8_t *end)
{
    const struct wire_sink sink = *wire->sink;
    struct wire_event event = {.values = wire->values.items, .pools = &wire->pools};
    uint64_t time = wire->time_base;
    wire->pools.misses = 0;
    while (end - at >= EVENT_HEAD_BYTES && *at == FRAME_EVENT) {
        event.schema = find_schema(wire, bytes_uint(at + 1, 2));
        if (!event.schema || event.schema->most_bytes >= (size_t)(end - at))
            break;
        const uint8_t *next = at + EVENT_HEAD_BYTES;
        struct value *value = wire->values.items;
        VEC_EACH (field, event.schema->fields) {
            if (!(next = value_decode_unchecked(&wire->pools, next, field->type, value++)))
                return at;
        }
        value->type = FIELD_ABSENT;
        time += bytes_uint(at + 3, 3);
        if (time >= LATEST_TIME || wire->pools.misses > 0 || *next == 0)
            break;
        wire->time_base = time;
        event.ts_ns = (int64_t)time;
        event.encoded =
            (struct bytes){at + EVENT_HEAD_BYTES, (size_t)(next - at) - EVENT_HEAD_BYTES};
        sink.event(sink.context, &event);
        at = next;
    }
    return at;
}

static void end_batch(struct wire *wire)
{
    release_held_events(wire);
    VEC_EACH (type_id, wire->type_ids)
        wire->by_type_id.items[*type_id] = NULL;
    wire->type_ids.count = 0;
    pools_clear(&wire->pools);
    wire->time_base = 0;
    wire->sink->batch_end(wire->sink->context);
}

static void read_header(struct wire *wire, struct cursor *cursor)
{
    struct bytes rest = cursor_take(cursor, sizeof header - 1);
    if (bytes_start_with(rest, header + 1, sizeof header - 1))
        end_batch(wire);
    else
        cursor_fail(cursor, CURSOR_INVALID);
}

/* With a NULL schema, only checks the definition and steps over it. */
static void parse_schema(struct wire *wire, struct cursor *cursor, struct schema *schema)
{
    struct bytes name = cursor_counted(cursor, 2);
    uint64_t timed = cursor_uint(cursor, 1);
    for (uint64_t count = cursor_uint(cursor, 2); count > 0 && !cursor->fault; count--) {
        struct bytes field_name = cursor_counted(cursor, 2);
        uint8_t type = (uint8_t)cursor_uint(cursor, 1);
        if (!field_type_is_valid(type))
            cursor_fail(cursor, CURSOR_INVALID);
        if (schema)
            VEC_PUSH(schema->fields, .name = intern_text(wire, field_name), .type = type);
    }
    if (timed > 1)
        cursor_fail(cursor, CURSOR_INVALID);
    if (schema) {
        schema->name = intern(wire, name);
        schema->timed = timed;
    }
}

static size_t most_bytes_of(const struct schema *schema)
{
    size_t total = EVENT_HEAD_BYTES;
    VEC_EACH (field, schema->fields) {
        if (field_type_most_bytes(field->type) == 0)
            return SIZE_MAX;
        total += field_type_most_bytes(field->type);
    }
    return schema->timed ? total : SIZE_MAX;
}

static void read_schema(struct wire *wire, struct cursor *cursor)
{
    uint64_t type_id = cursor_uint(cursor, 2);
    struct cursor definition = *cursor;
    parse_schema(wire, cursor, NULL);
    if (cursor->fault)
        return;
    uint32_t number = interner_add(&wire->schema_definitions, definition.at,
                                   (size_t)(cursor->at - definition.at));
    if (number > wire->schemas.count) {
        struct schema *schema = mem_zeroed(1, sizeof *schema);
        schema->index = wire->schemas.count;
        parse_schema(wire, &definition, schema);
        schema->most_bytes = most_bytes_of(schema);
        VEC_ADD(wire->schemas, schema);
        VEC_EXTEND(wire->values, schema->fields.count + 1);
    }
    if (!find_schema(wire, type_id))
        VEC_ADD(wire->type_ids, (uint16_t)type_id);
    VEC_EXTEND(wire->by_type_id, type_id + 1);
    wire->by_type_id.items[type_id] = wire->schemas.items[number - 1];
}

static void define_pool_entry(struct wire *wire, struct pool *pool, uint32_t id, uint32_t value)
{
    /* Events that are held back refer to the old value, so release them before it changes. */
    uint32_t old = wire->held.count > 0 ? pool_get(pool, id) : 0;
    if (old && old != value)
        release_held_events(wire);
    pool_put(pool, id, value);
}

static void define_string(struct wire *wire, uint32_t id, struct bytes text)
{
    struct pools *pools = &wire->pools;
    uint32_t old = pool_get(&pools->string_numbers, id);
    if (!old || !pools_string_equals(pools, old, text))
        define_pool_entry(wire, &pools->string_numbers, id, pools_add_string(pools, text));
}

/* Defining an entry twice does no harm, so a frame that is tried again needs no undoing. */
static void read_pool(struct wire *wire, struct cursor *cursor, bool of_stacks)
{
    for (uint64_t count = cursor_uint(cursor, 4); count > 0; count--) {
        uint32_t id = (uint32_t)cursor_uint(cursor, 4);
        struct bytes entry = cursor_take(cursor, cursor_uint(cursor, 4) * (of_stacks ? 8 : 1));
        if (!of_stacks && entry.length > LONGEST_TEXT_BYTES)
            cursor_fail(cursor, CURSOR_INVALID);
        if (cursor->fault)
            return;
        if (of_stacks)
            define_pool_entry(wire, &wire->pools.stacks, id,
                              chain_intern(wire->pools.recording, entry));
        else
            define_string(wire, id, entry);
    }
}

static void read_time_base(struct wire *wire, struct cursor *cursor)
{
    uint64_t time = cursor_uint(cursor, 8);
    if (time >= LATEST_TIME)
        cursor_fail(cursor, CURSOR_INVALID);
    if (!cursor->fault)
        wire->time_base = time;
}

static void read_annotations(struct wire *wire, struct cursor *cursor)
{
    struct schema *schema = find_schema(wire, cursor_leb128(cursor));
    for (uint64_t count = cursor_uint(cursor, 2); count > 0 && !cursor->fault; count--) {
        uint64_t index = cursor_uint(cursor, 2);
        struct bytes key = cursor_counted(cursor, 2);
        struct bytes value = cursor_counted(cursor, 4);
        if (cursor->fault || !schema || index >= schema->fields.count)
            continue;
        const char *name = intern_text(wire, key);
        if (text_equal(name, "dial9.role"))
            schema->fields.items[index].role = intern_text(wire, value);
        else if (text_equal(name, "unit"))
            schema->fields.items[index].unit = intern_text(wire, value);
    }
}

static void read_frame(struct wire *wire, struct cursor *cursor)
{
    uint64_t tag = cursor_uint(cursor, 1);
    switch (tag) {
    case FRAME_EVENT:
        read_event(wire, cursor);
        break;
    case FRAME_HEADER:
        read_header(wire, cursor);
        break;
    case FRAME_SCHEMA:
        read_schema(wire, cursor);
        break;
    case FRAME_STRING_POOL:
    case FRAME_STACK_POOL:
        read_pool(wire, cursor, tag == FRAME_STACK_POOL);
        break;
    case FRAME_TIME_BASE:
        read_time_base(wire, cursor);
        break;
    case FRAME_ANNOTATIONS:
        read_annotations(wire, cursor);
        break;
    default:
        cursor_fail(cursor, CURSOR_INVALID);
    }
}

/* Reads frames until one fails, at the latest at the window's end. Consumes the whole frames. */
static enum cursor_fault read_window(struct wire *wire, struct stream *stream, struct bytes window)
{
    struct cursor cursor = cursor_over(window);
    const uint8_t *frame;
    do {
        if (wire->held.count == 0)
            cursor.at = read_usual_events(wire, cursor.at, cursor.end);
        frame = cursor.at;
        read_frame(wire, &cursor);
    } while (!cursor.fault);
    stream_consume(stream, (size_t)(frame - window.data));
    return cursor.fault;
}

/* Leaves the stream at the next header, or at its end. */
static bool skip_to_next_batch(struct stream *stream)
{
    stream_consume(stream, 1);
    for (;;) {
        struct bytes window = stream_peek(stream, sizeof header);
        if (window.length < sizeof header) {
            stream_consume(stream, window.length);
            return false;
        }
        if (bytes_start_with(window, header, sizeof header))
            return true;
        const uint8_t *next = memchr(window.data + 1, header[0], window.length - 1);
        stream_consume(stream, next ? (size_t)(next - window.data) : window.length);
    }
}

/*
 * A frame that runs past the end means that the file was cut, unless a batch header follows: then
 * its length was corrupt.
 */
static void recover(struct wire *wire, struct stream *stream, bool runs_past_end)
{
    int64_t offset = stream_offset(stream);
    end_batch(wire);
    if (skip_to_next_batch(stream) || !runs_past_end)
        wire->sink->damage(wire->sink->context, offset, stream_offset(stream));
    else
        wire->result.cut_offset = offset;
}

static void wire_release(struct wire *wire)
{
    VEC_EACH (schema, wire->schemas) {
        VEC_RELEASE((*schema)->fields);
        mem_free(*schema);
    }
    VEC_RELEASE(wire->schemas);
    VEC_RELEASE(wire->by_type_id);
    VEC_RELEASE(wire->type_ids);
    VEC_RELEASE(wire->values);
    VEC_RELEASE(wire->held);
    buf_release(&wire->held_bytes);
    interner_release(&wire->schema_definitions);
}

struct wire_result wire_decode(struct stream *stream, struct recording *recording,
                               const struct wire_sink *sink)
{
    struct wire wire = {.sink = sink, .pools.recording = recording, .result.cut_offset = NULL_INT};
    struct bytes window;
    for (size_t wanted = 1; (window = stream_peek(stream, wanted)).length > 0;) {
        wire.is_last_window = stream_end(stream) != STREAM_OPEN;
        enum cursor_fault fault = read_window(&wire, stream, window);
        size_t left = stream_peek(stream, 0).length;
        wanted = 1;
        if (fault == CURSOR_INVALID || left > LONGEST_DIAL9_FRAME)
            recover(&wire, stream, false);
        else if (wire.is_last_window && left > 0)
            recover(&wire, stream, true);
        else
            wanted += 2 * left;
    }
    end_batch(&wire);
    wire_release(&wire);
    return wire.result;
}

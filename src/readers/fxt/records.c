/*
 * Decodes records: little-endian words, of which the first gives the type and the size. They refer
 * to strings and threads by slots that get overwritten, so references are resolved at once.
 */
#include "readers/fxt/events.h"
#include "text/units.h"

enum { WORD = 8, INLINE_STRING = 0x8000 };

enum record_type {
    RECORD_METADATA = 0,
    RECORD_CLOCK = 1,
    RECORD_STRING = 2,
    RECORD_THREAD = 3,
    RECORD_EVENT = 4,
    RECORD_OBJECT = 7,
    RECORD_LARGE = 15,
};

enum { METADATA_PROVIDER = 1, METADATA_SWITCH_PROVIDER = 2 };
enum { OBJECT_PROCESS = 1, OBJECT_THREAD = 2 };

enum argument_type {
    ARGUMENT_I32 = 1,
    ARGUMENT_U32,
    ARGUMENT_I64,
    ARGUMENT_U64,
    ARGUMENT_DOUBLE,
    ARGUMENT_STRING,
    ARGUMENT_POINTER,
    ARGUMENT_OBJECT,
    ARGUMENT_BOOL,
};

struct decoder {
    struct fxt_trace *trace;
    struct interpreter interpreter;
    uint32_t provider;                     /* each provider has its own slots */
    struct map string_slots, thread_slots; /* by provider and slot */
    struct interner track_ids;
    uint64_t ticks_per_second;
};

static ALWAYS_INLINE uint32_t bits(uint64_t word, unsigned first, unsigned last)
{
    return (uint32_t)(word >> first & ((UINT64_C(2) << (last - first)) - 1));
}

static ALWAYS_INLINE uint64_t take_word(struct cursor *cursor)
{
    return cursor_uint(cursor, WORD);
}

static str_id take_text(struct decoder *decoder, struct cursor *cursor, size_t length)
{
    struct bytes padded = cursor_take(cursor, (length + WORD - 1) / WORD * WORD);
    return padded.length > 0
               ? strings_add_text(decoder->trace->strings, (const char *)padded.data, length)
               : 0;
}

static ALWAYS_INLINE str_id take_string(struct decoder *decoder, struct cursor *cursor,
                                        uint32_t reference)
{
    if (reference & INLINE_STRING)
        return take_text(decoder, cursor, reference - INLINE_STRING);
    return map_get(&decoder->string_slots, map_pair(decoder->provider, reference));
}

/* Returns the track's number, counting from 1. */
static uint32_t take_track(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t ids[2];
    ids[0] = take_word(cursor);
    ids[1] = take_word(cursor);
    uint32_t number = interner_add(&decoder->track_ids, ids, sizeof ids);
    if (number > decoder->trace->tracks.count)
        VEC_PUSH(decoder->trace->tracks, ids[0], ids[1], .first_ns = INT64_MAX);
    return number;
}

static ALWAYS_INLINE int64_t take_time(const struct decoder *decoder, struct cursor *cursor)
{
    uint64_t ticks = take_word(cursor), rate = decoder->ticks_per_second;
    uint64_t ns = ticks;
    if (rate != SECOND)
        ns = ticks / rate >= LATEST_TIME / SECOND
                 ? LATEST_TIME
                 : ticks / rate * SECOND +
                       (uint64_t)((double)(ticks % rate) * SECOND / (double)rate);
    if (ns < LATEST_TIME)
        return (int64_t)ns;
    cursor_fail(cursor, CURSOR_INVALID);
    return 0;
}

static ALWAYS_INLINE void take_value(struct decoder *decoder, struct cursor *cursor,
                                     uint64_t header, struct argument *argument)
{
    static const enum value_type value_types[16] = {
        [ARGUMENT_I32] = VALUE_SIGNED,       [ARGUMENT_U32] = VALUE_UNSIGNED,
        [ARGUMENT_I64] = VALUE_SIGNED,       [ARGUMENT_U64] = VALUE_UNSIGNED,
        [ARGUMENT_DOUBLE] = VALUE_REAL,      [ARGUMENT_STRING] = VALUE_TEXT,
        [ARGUMENT_POINTER] = VALUE_UNSIGNED, [ARGUMENT_OBJECT] = VALUE_UNSIGNED,
        [ARGUMENT_BOOL] = VALUE_BOOL,
    };
    uint32_t type = bits(header, 0, 3);
    argument->type = value_types[type];
    if (type == ARGUMENT_STRING)
        argument->text = take_string(decoder, cursor, bits(header, 32, 47));
    else if (type == ARGUMENT_I32)
        argument->bits = (uint64_t)(int64_t)(int32_t)bits(header, 32, 63);
    else if (type == ARGUMENT_U32 || type == ARGUMENT_BOOL)
        argument->bits = bits(header, 32, 63);
    else if (argument->type != VALUE_NULL)
        argument->bits = take_word(cursor);
}

static ALWAYS_INLINE void take_argument(struct decoder *decoder, struct cursor *cursor,
                                        struct argument *argument)
{
    uint64_t header = take_word(cursor);
    /* A size of 0 wraps around, and so fails. */
    struct cursor body =
        cursor_over(cursor_take(cursor, (uint64_t)(bits(header, 4, 15) - 1) * WORD));
    argument->name = take_string(decoder, &body, bits(header, 16, 31));
    take_value(decoder, &body, header, argument);
    if (body.fault)
        cursor_fail(cursor, CURSOR_INVALID);
}

static void read_event(struct decoder *decoder, struct cursor *cursor, uint64_t header,
                       int64_t offset)
{
    struct decoded_event event; /* not zeroed: it is large, and this is the inner loop */
    uint32_t slot = bits(header, 24, 31);
    event.kind = MIN(bits(header, 16, 19), EVENT_OTHER);
    event.offset = offset;
    event.ts_ns = take_time(decoder, cursor);
    uint32_t track = slot ? map_get(&decoder->thread_slots, map_pair(decoder->provider, slot))
                          : take_track(decoder, cursor);
    take_string(decoder, cursor, bits(header, 32, 47)); /* its category */
    event.name = take_string(decoder, cursor, bits(header, 48, 63));
    event.argument_count = bits(header, 20, 23);
    for (size_t i = 0; i < event.argument_count; i++)
        take_argument(decoder, cursor, &event.arguments[i]);
    event.end_ns = event.kind == EVENT_COMPLETE ? take_time(decoder, cursor) : event.ts_ns;
    if (!track || event.end_ns < event.ts_ns)
        cursor_fail(cursor, CURSOR_INVALID);
    else if (!cursor->fault)
        interpret_event(&decoder->interpreter, &decoder->trace->tracks.items[track - 1], &event);
}

/* magic-trace adds two words of its own: a time in ticks, and the wall clock at that time. */
static void read_clock(struct decoder *decoder, struct cursor *cursor)
{
    uint64_t rate = take_word(cursor);
    if (rate == 0) {
        cursor_fail(cursor, CURSOR_INVALID);
        return;
    }
    decoder->ticks_per_second = rate;
    struct cursor extra = *cursor;
    int64_t base_ns = take_time(decoder, &extra);
    uint64_t wall_ns = take_word(&extra);
    if (wall_ns > 0 && wall_ns < LATEST_TIME)
        decoder->trace->wall_offset_ns = (int64_t)wall_ns - base_ns;
}

static void set_or_clear(struct map *map, uint64_t key, uint32_t value)
{
    if (value)
        map_put(map, key, value);
    else
        map_remove(map, key);
}

static void read_object(struct decoder *decoder, struct cursor *cursor, uint64_t header)
{
    uint64_t id = take_word(cursor);
    str_id name = take_string(decoder, cursor, bits(header, 24, 39));
    if (bits(header, 16, 23) == OBJECT_PROCESS)
        set_or_clear(&decoder->trace->process_names, id, name);
    else if (bits(header, 16, 23) == OBJECT_THREAD)
        set_or_clear(&decoder->trace->thread_names, id, name);
}

/* Returns false if the record is malformed. A record of an unknown type is skipped. */
static bool read_record(struct decoder *decoder, struct bytes record, int64_t offset)
{
    struct cursor cursor = cursor_over(record);
    uint64_t header = take_word(&cursor);
    switch (bits(header, 0, 3)) {
    case RECORD_METADATA:
        if (bits(header, 16, 19) == METADATA_PROVIDER ||
            bits(header, 16, 19) == METADATA_SWITCH_PROVIDER)
            decoder->provider = bits(header, 20, 51);
        break;
    case RECORD_CLOCK:
        read_clock(decoder, &cursor);
        break;
    case RECORD_STRING:
        if (bits(header, 16, 30))
            set_or_clear(&decoder->string_slots, map_pair(decoder->provider, bits(header, 16, 30)),
                         take_text(decoder, &cursor, bits(header, 32, 46)));
        break;
    case RECORD_THREAD:
        map_put(&decoder->thread_slots, map_pair(decoder->provider, bits(header, 16, 23)),
                take_track(decoder, &cursor));
        break;
    case RECORD_EVENT:
        read_event(decoder, &cursor, header, offset);
        break;
    case RECORD_OBJECT:
        read_object(decoder, &cursor, header);
        break;
    default:
        break;
    }
    return !cursor.fault;
}

/* False if the stream ends first. */
static bool skip(struct stream *stream, uint64_t length)
{
    while (length > 0) {
        size_t step = MIN(stream_peek(stream, 1).length, length);
        if (step == 0)
            return false;
        stream_consume(stream, step);
        length -= step;
    }
    return true;
}

static void note_bad_record(struct fxt_trace *trace, int64_t offset)
{
    if (trace->bad_records++ == 0)
        trace->first_bad_offset = offset;
}

/* Returns false if no more records can be read. */
static bool read_next(struct decoder *decoder, struct stream *stream)
{
    struct fxt_trace *trace = decoder->trace;
    int64_t offset = stream_offset(stream);
    struct bytes ahead = stream_peek(stream, WORD);
    if (ahead.length == 0)
        return false;
    struct cursor cursor = cursor_over(ahead);
    uint64_t header = take_word(&cursor);
    bool is_large = bits(header, 0, 3) == RECORD_LARGE;
    uint64_t length = (uint64_t)(is_large ? bits(header, 4, 35) : bits(header, 4, 15)) * WORD;
    if (!cursor.fault && length == 0) {
        note_bad_record(trace, offset);
        trace->was_abandoned = true;
        return false;
    }
    if (is_large && !cursor.fault && skip(stream, length))
        return true;
    if (!is_large && ahead.length < length)
        ahead = stream_peek(stream, length);
    if (is_large || cursor.fault || ahead.length < length) {
        trace->cut_offset = offset;
        return false;
    }
    if (!read_record(decoder, (struct bytes){ahead.data, length}, offset))
        note_bad_record(trace, offset);
    stream_consume(stream, length);
    return true;
}

void fxt_trace_read(struct fxt_trace *trace, struct stream *stream, struct strings *strings)
{
    *trace = (struct fxt_trace){strings, .wall_offset_ns = NULL_INT, .cut_offset = NULL_INT};
    struct decoder decoder = {trace, {trace}, .ticks_per_second = SECOND};
    while (read_next(&decoder, stream))
        continue;
    interpreter_release(&decoder.interpreter);
    map_release(&decoder.string_slots);
    map_release(&decoder.thread_slots);
    interner_release(&decoder.track_ids);
}

void fxt_trace_release(struct fxt_trace *trace)
{
    VEC_EACH (track, trace->tracks) {
        VEC_RELEASE(track->edges);
        VEC_RELEASE(track->completes);
        VEC_RELEASE(track->events);
        VEC_RELEASE(track->counters);
    }
    VEC_RELEASE(trace->tracks);
    interner_release(&trace->symbols);
    map_release(&trace->process_names);
    map_release(&trace->thread_names);
}

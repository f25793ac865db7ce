/*
 * The container: a header that declares each type of event with its size, and then the events.
 * Payloads grow between GHC versions, so the header's sizes are followed. The format has no marker
 * at which to resume, so damage ends the log.
 */
#include "readers/ghc/reading.h"

#include <inttypes.h>

enum {
    MARKER_BYTES = 4,
    IPE_STRINGS = 6,
    END_OF_DATA = 0xffff,
    VARIABLE_SIZE = 0xffff,
    LONGEST_RECORD = 12 + 0xffff, /* a tag, a time, a length and a payload */
};

struct declaration {
    bool is_declared;
    uint16_t size;
    str_id name;
    int64_t count;
};

struct decoder {
    struct stream *stream;
    struct ghc_reading *reading;
    VEC(struct declaration) declarations; /* by tag */
    int64_t block_end;                    /* an offset */
    uint16_t block_capability;
    bool in_data, is_done;
};

static void expect(struct cursor *cursor, const char *marker)
{
    if (!bytes_start_with(cursor_take(cursor, MARKER_BYTES), marker, MARKER_BYTES))
        cursor_fail(cursor, CURSOR_INVALID);
}

static struct bytes take_description(struct cursor *cursor)
{
    uint64_t length = take_uint(cursor, 4);
    if (length > LONGEST_RECORD / 4)
        cursor_fail(cursor, CURSOR_INVALID);
    return cursor_take(cursor, length);
}

static void decode_declaration(struct decoder *decoder, struct cursor *cursor)
{
    expect(cursor, "etb");
    size_t tag = take_uint(cursor, 2);
    uint16_t size = (uint16_t)take_uint(cursor, 2);
    struct bytes name = take_description(cursor);
    take_description(cursor); /* room for extensions */
    expect(cursor, "ete");
    if (cursor->fault)
        return;
    VEC_EXTEND(decoder->declarations, tag + 1);
    decoder->declarations.items[tag] =
        (struct declaration){true, size, .name = string_of(decoder->reading, name)};
}

static void decode_header_record(struct decoder *decoder, struct cursor *cursor)
{
    struct bytes ahead = {cursor->at, (size_t)(cursor->end - cursor->at)};
    if (stream_offset(decoder->stream) == 0) {
        expect(cursor, "hdrb");
        expect(cursor, "hetb");
    } else if (bytes_start_with(ahead, "hete", MARKER_BYTES)) {
        expect(cursor, "hete");
        expect(cursor, "hdre");
        expect(cursor, "datb");
        decoder->in_data = true;
    } else {
        decode_declaration(decoder, cursor);
    }
}

/* Most events get their capability only from their block. A block's size includes its marker. */
static void begin_block(struct decoder *decoder, struct cursor *payload)
{
    decoder->block_end = stream_offset(decoder->stream) + (int64_t)take_uint(payload, 4);
    take_uint(payload, 8); /* when it ends */
    uint16_t capability = (uint16_t)take_uint(payload, 2);
    decoder->block_capability = payload->fault ? NO_CAPABILITY : capability;
}

/*
 * GHC 9.10 counts a byte too many in the length of an IPE event, which is an id and six strings.
 * Nothing follows the last string, so that byte is the first of the next event.
 */
static bool is_overstated_ipe(const struct log_event *event)
{
    if (event->tag != TAG_IPE)
        return false;
    struct cursor payload = event->payload;
    take_uint(&payload, 8);
    for (int i = 0; i < IPE_STRINGS; i++)
        take_text(&payload);
    return !payload.fault && payload.end - payload.at == 1;
}

static void decode_event(struct decoder *decoder, struct cursor *cursor)
{
    uint16_t tag = (uint16_t)take_uint(cursor, 2);
    decoder->is_done = tag == END_OF_DATA;
    if (decoder->is_done)
        return;
    if (tag >= decoder->declarations.count || !decoder->declarations.items[tag].is_declared) {
        cursor_fail(cursor, CURSOR_INVALID);
        return;
    }
    struct declaration *type = &decoder->declarations.items[tag];
    uint64_t ts_ns = take_uint(cursor, 8);
    if (ts_ns >= LATEST_TIME)
        cursor_fail(cursor, CURSOR_INVALID);
    size_t size = type->size == VARIABLE_SIZE ? take_uint(cursor, 2) : type->size;
    bool in_block = stream_offset(decoder->stream) < decoder->block_end;
    struct log_event event = {(int64_t)ts_ns, tag,
                              in_block ? decoder->block_capability : NO_CAPABILITY,
                              cursor_over(cursor_take(cursor, size))};
    if (cursor->fault)
        return;
    if (tag == TAG_BLOCK) {
        begin_block(decoder, &event.payload);
        return;
    }
    if (is_overstated_ipe(&event))
        cursor->at = --event.payload.end;
    type->count++;
    take_event(decoder->reading, &event);
}

static enum cursor_fault decode_records(struct decoder *decoder)
{
    while (!decoder->is_done) {
        struct bytes window = stream_peek(decoder->stream, LONGEST_RECORD);
        if (window.length == 0)
            return CURSOR_SHORT;
        struct cursor cursor = cursor_over(window);
        if (decoder->in_data)
            decode_event(decoder, &cursor);
        else
            decode_header_record(decoder, &cursor);
        if (cursor.fault)
            return cursor.fault;
        stream_consume(decoder->stream, (size_t)(cursor.at - window.data));
    }
    return stream_peek(decoder->stream, 1).length > 0 ? CURSOR_INVALID : CURSOR_OK;
}

void decode_log(struct stream *stream, struct ghc_reading *reading)
{
    struct capture *capture = reading->capture;
    struct decoder decoder = {stream, reading};
    enum cursor_fault fault = decode_records(&decoder);
    int64_t offset = stream_offset(stream);
    if (fault == CURSOR_INVALID) {
        capture_note_loss(capture);
        capture_add_problem(capture, "corrupt", 1, offset,
                            "corrupt at byte %" PRId64 "; every event before it is kept", offset);
    } else {
        reader_note_ending(capture, stream, fault ? offset : NULL_INT);
    }
    VEC_EACH (type, decoder.declarations)
        reader_count_events(capture, type->name, type->count);
    VEC_RELEASE(decoder.declarations);
}

#include "export/perfetto/track_events.h"

#include "base/hash.h"
#include "export/protobuf.h"
#include "model/rows.h"
#include "text/secrets.h"

#include <string.h>

enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
};
enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_KEY = 3, INTERNED_VALUE = 29 };
enum { ENTRY_ID = 1, ENTRY_TEXT = 2 };
enum {
    TRACK_ID = 1,
    TRACK_NAME = 2,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_CHILD_ORDER = 11,
    TRACK_RANK = 12,
};
enum { ORDER_BY_RANK = 3 };
enum { COUNTER_UNIT = 3 };
enum { COUNTS_NANOSECONDS = 1, COUNTS_THINGS = 2, COUNTS_BYTES = 3 };
enum {
    EVENT_CATEGORY = 3,
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_READING = 30,
    EVENT_FLOW = 47,
    EVENT_LAST_OF_FLOW = 48,
};
enum event_type_code { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { ARGUMENT_KEY = 1, ARGUMENT_NUMBER = 4, ARGUMENT_TEXT = 6, ARGUMENT_INTERNED_TEXT = 17 };

enum { BUFFERED_BYTES = 1 << 16 };

static void flush(struct event_writer *writer)
{
    fwrite(buf_string(&writer->packets), 1, writer->packets.length, writer->stream);
    buf_truncate(&writer->packets, 0);
}

static size_t begin_packet(struct event_writer *writer)
{
    if (writer->packets.length >= BUFFERED_BYTES)
        flush(writer);
    size_t packet = proto_begin(&writer->packets, TRACE_PACKET);
    proto_int(&writer->packets, PACKET_SEQUENCE, 1);
    proto_int(&writer->packets, PACKET_FLAGS,
              writer->has_begun ? FLAG_NEEDS_STATE : FLAG_STATE_CLEARED);
    writer->has_begun = true;
    return packet;
}

/* Every text of the file is written here. */
static void add_masked(struct event_writer *writer, struct buf *out, unsigned field,
                       const char *text)
{
    buf_truncate(&writer->masked, 0);
    secrets_mask(&writer->masked, text);
    proto_string(out, field, buf_string(&writer->masked));
}

uint32_t events_add_track(struct event_writer *writer, struct track_description track)
{
    struct buf *out = &writer->packets;
    size_t packet = begin_packet(writer), description = proto_begin(out, PACKET_TRACK);
    proto_int(out, TRACK_ID, ++writer->tracks);
    add_masked(writer, out, TRACK_NAME, track.name);
    if (track.parent) {
        proto_int(out, TRACK_PARENT, track.parent);
        proto_int(out, TRACK_RANK, track.rank);
    }
    if (track.is_counter) {
        size_t counter = proto_begin(out, TRACK_COUNTER);
        proto_int(out, COUNTER_UNIT,
                  track.unit == UNIT_NS      ? COUNTS_NANOSECONDS
                  : track.unit == UNIT_BYTES ? COUNTS_BYTES
                                             : COUNTS_THINGS);
        proto_end(out, counter);
    } else {
        proto_int(out, TRACK_CHILD_ORDER, ORDER_BY_RANK);
    }
    proto_end(out, description);
    proto_end(out, packet);
    return writer->tracks;
}

static uint32_t intern(struct event_writer *writer, struct text_table *table, unsigned field,
                       const char *text)
{
    uint32_t *recent = &table->recent[hash_mix((uintptr_t)text) % RECENT_TEXTS];
    if (*recent && strcmp(interner_get(&table->ids, *recent).bytes, text) == 0)
        return *recent;
    size_t known = table->ids.entries.count;
    uint32_t id = *recent = interner_add(&table->ids, text, strlen(text));
    if (id > known) {
        size_t entry = proto_begin(&writer->interned, field);
        proto_int(&writer->interned, ENTRY_ID, id);
        add_masked(writer, &writer->interned, ENTRY_TEXT, text);
        proto_end(&writer->interned, entry);
    }
    return id;
}

void events_name(struct event_writer *writer, const char *category, const char *name)
{
    proto_int(&writer->details, EVENT_CATEGORY,
              intern(writer, &writer->categories, INTERNED_CATEGORY, category));
    proto_int(&writer->details, EVENT_NAME,
              intern(writer, &writer->names, INTERNED_NAME, name && *name ? name : category));
}

static size_t begin_argument(struct event_writer *writer, const char *key)
{
    size_t argument = proto_begin(&writer->details, EVENT_ARGUMENT);
    proto_int(&writer->details, ARGUMENT_KEY, intern(writer, &writer->keys, INTERNED_KEY, key));
    return argument;
}

void events_number(struct event_writer *writer, const char *key, int64_t value)
{
    if (value == NULL_INT)
        return;
    size_t argument = begin_argument(writer, key);
    proto_int(&writer->details, ARGUMENT_NUMBER, value);
    proto_end(&writer->details, argument);
}

void events_text(struct event_writer *writer, const char *key, const char *text)
{
    if (!text)
        return;
    size_t argument = begin_argument(writer, key);
    proto_int(&writer->details, ARGUMENT_INTERNED_TEXT,
              intern(writer, &writer->values, INTERNED_VALUE, text));
    proto_end(&writer->details, argument);
}

void events_unique_text(struct event_writer *writer, const char *key, const char *text)
{
    if (!text)
        return;
    size_t argument = begin_argument(writer, key);
    add_masked(writer, &writer->details, ARGUMENT_TEXT, text);
    proto_end(&writer->details, argument);
}

void events_arrow_tail(struct event_writer *writer, uint64_t id)
{
    proto_fixed64(&writer->details, EVENT_FLOW, id);
}

void events_arrow_head(struct event_writer *writer, uint64_t id)
{
    proto_fixed64(&writer->details, EVENT_LAST_OF_FLOW, id);
}

static void move_bytes(struct buf *to, struct buf *from)
{
    buf_add(to, buf_string(from), from->length);
    buf_truncate(from, 0);
}

/* An end event does not use the pending description, which may be for the next slice. */
static void write_event(struct event_writer *writer, enum event_type_code type, uint32_t track,
                        int64_t ts_ns)
{
    struct buf *out = &writer->packets;
    size_t packet = begin_packet(writer);
    proto_int(out, PACKET_TIMESTAMP, MAX(ts_ns + writer->shift_ns, 0));
    if (type != TYPE_END && writer->interned.length > 0) {
        size_t interned = proto_begin(out, PACKET_INTERNED);
        move_bytes(out, &writer->interned);
        proto_end(out, interned);
    }
    size_t event = proto_begin(out, PACKET_EVENT);
    proto_int(out, EVENT_TYPE, type);
    proto_int(out, EVENT_TRACK, track);
    if (type != TYPE_END)
        move_bytes(out, &writer->details);
    proto_end(out, event);
    proto_end(out, packet);
}

void events_begin(struct event_writer *writer, uint32_t track, int64_t ts_ns)
{
    write_event(writer, TYPE_BEGIN, track, ts_ns);
}

void events_end(struct event_writer *writer, uint32_t track, int64_t ts_ns)
{
    write_event(writer, TYPE_END, track, ts_ns);
}

void events_instant(struct event_writer *writer, uint32_t track, int64_t ts_ns)
{
    write_event(writer, TYPE_INSTANT, track, ts_ns);
}

void events_reading(struct event_writer *writer, uint32_t track, int64_t ts_ns, int64_t value)
{
    proto_int(&writer->details, EVENT_READING, value);
    write_event(writer, TYPE_COUNTER, track, ts_ns);
}

void events_finish(struct event_writer *writer)
{
    flush(writer);
    buf_release(&writer->packets);
    buf_release(&writer->details);
    buf_release(&writer->masked);
    buf_release(&writer->interned);
    interner_release(&writer->categories.ids);
    interner_release(&writer->names.ids);
    interner_release(&writer->keys.ids);
    interner_release(&writer->values.ids);
}

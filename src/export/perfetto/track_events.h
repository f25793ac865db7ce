/*
 * Perfetto's TrackEvent packets, streamed. Readers sort them by time, and keep the order of
 * those that tie, so tracks can be written one after another.
 */
#pragma once

#include "containers/buf.h"
#include "containers/intern.h"
#include "text/units.h"

#include <stdio.h>

enum { RECENT_TEXTS = 1024 };

struct text_table {
    struct interner ids;
    uint32_t recent[RECENT_TEXTS]; /* by a text's address: the id of what was last there */
};

/* Set `stream`, and zero the rest. */
struct event_writer {
    FILE *stream;
    int64_t shift_ns; /* is added to every time */

    struct buf packets;
    struct buf details;  /* of the next event */
    struct buf interned; /* texts that it is the first to use */
    struct buf masked;   /* scratch */
    struct text_table categories, names, keys, values;
    uint32_t tracks;
    bool has_begun;
};

struct track_description {
    const char *name;
    uint32_t parent; /* or 0 */
    int32_t rank;    /* its place among its siblings */
    bool is_counter;
    enum unit unit;
};

/* Returns its id. Viewers show siblings of one name as one track. */
uint32_t events_add_track(struct event_writer *writer, struct track_description track);

/* These describe the next event. An argument that is NULL or NULL_INT is left out. */
void events_name(struct event_writer *writer, const char *category, const char *name);
void events_number(struct event_writer *writer, const char *key, int64_t value);
void events_text(struct event_writer *writer, const char *key, const char *text);

/* Like events_text(), for a text that is unlikely to come again. */
void events_unique_text(struct event_writer *writer, const char *key, const char *text);

/* An arrow is drawn between the two events that have its id. */
void events_arrow_tail(struct event_writer *writer, uint64_t id);
void events_arrow_head(struct event_writer *writer, uint64_t id);

/* These write the event. An end closes the track's latest open slice, and takes no description. */
void events_begin(struct event_writer *writer, uint32_t track, int64_t ts_ns);
void events_end(struct event_writer *writer, uint32_t track, int64_t ts_ns);
void events_instant(struct event_writer *writer, uint32_t track, int64_t ts_ns);
void events_reading(struct event_writer *writer, uint32_t track, int64_t ts_ns, int64_t value);

/* Writes what is buffered, and releases the writer. */
void events_finish(struct event_writer *writer);

/*
 * Named rows of slices. Perfetto pairs begins and ends as on a stack, so the slices of one track
 * must nest. A slice that does not goes to a spare lane: another track of the same name, which
 * viewers merge into the row. No slice is ever cut or moved to make it fit.
 */
#pragma once

#include "export/perfetto/track_events.h"

struct spare_lane {
    int64_t free_ns;
    uint32_t track;
};

struct timeline_row {
    struct track_description description;
    uint32_t track;
    int64_t now_ns;                /* of the track's latest begin or end */
    VEC(int64_t) open_ends;        /* outermost first */
    VEC(struct spare_lane) spares; /* a heap, with the first to be free on top */
};

/* Set events.stream, and zero the rest. */
struct timeline_writer {
    struct event_writer events;
    VEC(struct timeline_row *) rows;
    struct interner row_keys, row_names;
};

/* Finds the row that has this parent, rank and name, or adds it. */
struct timeline_row *timeline_row(struct timeline_writer *timeline,
                                  struct track_description description);

/* For `most_depth`: the slice must go to a spare lane. */
enum { NO_DEPTH = -1 };

/*
 * Writes the event that was described, as a slice inside at most `most_depth` others. Slices should
 * come in order of start. One whose length is NULL_INT never ends. False if it took a spare lane.
 */
bool timeline_add_slice(struct timeline_writer *timeline, struct timeline_row *row,
                        int64_t start_ns, int64_t dur_ns, int32_t most_depth);

/* Ends the open slices and forgets the rows. Do so before the events' shift changes. */
void timeline_close_rows(struct timeline_writer *timeline);

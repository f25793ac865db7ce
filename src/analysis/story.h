/* The story of a poll, task, span or moment, as the analyzers of analyzers/explain/ tell it. */
#pragma once

#include "analysis/run.h"

enum subject_kind { SUBJECT_POLL, SUBJECT_TASK, SUBJECT_SPAN, SUBJECT_MOMENT, SUBJECT_NONE };

/* Those of the options of `t9 explain`. */
extern const char *const subject_names[];

struct subject {
    enum subject_kind kind;
    int64_t id;        /* a moment's is its time; NULL_INT for a span that `text` describes */
    row_id process_id; /* of a moment */
    const char *text;
};

/* The most particular one that a row of a report names. A moment's time is an offset. */
struct subject subject_of_row(const struct report *report, const struct grid *rows, size_t row);

/* Appends the options of `t9 explain` that name a subject of a row. */
void subject_add_options(struct buf *out, const struct subject *subject);

/* Fills a zeroed grid with the chapters' parameters: one row, or none if there is no such thing. */
bool story_find_focus(sqlite3 *db, const struct subject *subject, struct grid *focus,
                      struct error *err);

/* Fills a zeroed report. Release it whether or not this succeeds. */
bool story_tell(sqlite3 *db, const analyzers *chapters, const struct grid *focus, bool verbose,
                struct report *story, struct error *err);

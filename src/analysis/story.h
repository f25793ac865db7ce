/* The story of one subject, such as a request, as the analyzers of analyzers/explain/ tell it. */
#pragma once

#include "analysis/run.h"
#include "derive/waiting/critical_paths.h"

enum subject_kind {
    SUBJECT_POLL,
    SUBJECT_TASK,
    SUBJECT_SPAN,
    SUBJECT_REQUEST,
    SUBJECT_MOMENT,
    SUBJECT_WAIT,
    SUBJECT_NONE
};

/* The subjects that `t9 explain` has options for. A wait takes two: --task and --at. */
extern const char *const subject_names[];

struct subject {
    enum subject_kind kind;
    int64_t id;        /* a wait's is its task's; NULL_INT for what `text` describes */
    int64_t at_ns;     /* of a moment or a wait */
    row_id process_id; /* the same */
    const char *text;
};

/* The most specific subject that a row of a report names by an id. A time is an offset. */
struct subject subject_named_by(const struct grid *rows, size_t row);

/* Like subject_named_by(), but it falls back on the moment at which the row starts. */
struct subject subject_of_row(const struct report *report, const struct grid *rows, size_t row);

/* Appends the options of `t9 explain` that name a subject of a row. */
void subject_add_options(struct buf *out, const struct subject *subject);

/* Fills a zeroed grid with the chapters' parameters: one row, or none if there is no such thing. */
bool story_find_focus(sqlite3 *db, const struct subject *subject, struct grid *focus,
                      struct error *err);

/* False if the story has no critical path. If it has, add that to the model before telling it. */
bool story_path_subject(const struct grid *focus, struct path_subject *subject);

/* Fills a zeroed report. Release it whether or not this succeeds. */
bool story_tell(sqlite3 *db, const analyzers *chapters, const struct grid *focus, bool verbose,
                struct report *story, struct error *err);

/* Narrows the model to a process, a window of time, or some of its tasks. No id changes. */
#pragma once

#include "base/error.h"
#include "model/model.h"

struct moment {
    enum { MOMENT_UNSET, MOMENT_OFFSET, MOMENT_WALL_CLOCK } kind;
    int64_t ns; /* from the process's start, or since 1970 */
};

/* Parses "3.8s" or an RFC 3339 time. */
bool moment_parse(const char *text, struct moment *moment, struct error *err);

/* The moment on the process's own clock. An unset one leaves *ts_ns as it is. */
bool moment_resolve(struct moment moment, const struct process *process, int64_t *ts_ns,
                    struct error *err);

/* A zeroed one selects everything. */
struct selection {
    row_id process_id;
    struct moment from, to;
    const char *runtime, *spawn_loc, *span, *kind; /* see narrow.c */
};

bool selection_is_everything(const struct selection *selection);

/* A selection is applied by these two, in order. Selecting nothing is a usage error. */

/* Drops the other processes, and sets the window of those that stay. */
bool selection_clip(const struct selection *selection, struct model *model, struct error *err);

/* Keeps whole every row that overlaps the window, and narrows. Stacks and frames stay. */
bool selection_drop_rest(const struct selection *selection, struct model *model, struct error *err);

bool selection_equals(const struct selection *a, const struct selection *b);

/* narrow.c: the part of selection_drop_rest() that follows runtime, spawn_loc and span. */
bool selection_narrow(const struct selection *selection, struct model *model, struct error *err);

/* Matches whole parts: "http.rs:1" is in "src/http.rs:1:5", but not in "src/http.rs:10:5". */
bool location_has(const char *location, const char *part);

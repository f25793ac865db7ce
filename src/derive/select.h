/* Narrows the model to a process or a window of time. No id changes. */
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
};

bool selection_is_everything(const struct selection *selection);

/*
 * Keeps whole every row that overlaps the window. Stacks and frames stay as they
 * are. Selecting nothing is a usage error.
 */
bool selection_apply(const struct selection *selection, struct model *model, struct error *err);

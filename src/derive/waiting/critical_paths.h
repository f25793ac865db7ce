/* Writes paths into the `critical_paths` table. */
#pragma once

#include "derive/select.h"
#include "derive/waiting/histories.h"

/* Adds paths for the slowest and for typical spans of each name that the selection keeps. */
void add_critical_paths(struct model *model, const struct histories *histories,
                        const struct selection *selection);

/* The stretch of a task's time that a path explains: a span, a request or a wait. */
struct path_subject {
    row_id span_id;              /* or 0 */
    int64_t request_id, wait_id; /* or NULL_INT */
    int64_t task_id, start_ns, end_ns;
};

/* The model must have `wait_marks`. */
void add_critical_path(struct model *model, const struct histories *histories,
                       struct path_subject subject);

/* Like add_critical_path(), but builds the histories, and skips a path that is there already. */
void ensure_critical_path(struct model *model, struct path_subject subject);

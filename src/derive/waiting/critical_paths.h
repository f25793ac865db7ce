/* Writes paths into the `critical_paths` table. */
#pragma once

#include "derive/select.h"
#include "derive/waiting/histories.h"

/* For the slowest and for typical spans of each name, among those that the selection will keep. */
void add_critical_paths(struct model *model, const struct histories *histories,
                        const struct selection *selection);

/* What a task did between two times, for one of a span, a request and a wait. */
struct path_subject {
    row_id span_id;              /* or 0 */
    int64_t request_id, wait_id; /* or NULL_INT */
    int64_t task_id, start_ns, end_ns;
};

/* The model must have `wait_marks`. */
void add_critical_path(struct model *model, const struct histories *histories,
                       struct path_subject subject);

/* The same for a caller that wants only this one, unless the table has it already. */
void ensure_critical_path(struct model *model, struct path_subject subject);

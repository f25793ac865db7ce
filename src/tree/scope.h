/*
 * Narrows a tree or an export to what some workers, tasks, polls or spans did. Unlike a
 * selection, it is exact to the sample, and leaves the rollups as they were.
 */
#pragma once

#include "tree/paths.h"

struct scope_number {
    bool is_given;
    int64_t value;
};

/* Every condition that is given has to hold. A zeroed one admits everything. */
struct scope {
    struct scope_number worker_id, task_id, poll_id, least_poll_ns;
    const char *spawn_loc; /* see location_has() */
    const char *span;      /* see span_set_fill() */
};

/*
 * Drops the samples outside the scope. It is a usage error if a condition names nothing or
 * cannot apply to the resolved query's source, or if none of its samples is left.
 */
bool scope_narrow_paths(const struct scope *scope, const struct path_query *query,
                        struct model *model, struct error *err);

/* Drops the polls, parks, spans, samples and calls outside it. What is process-wide stays. */
bool scope_narrow_timeline(const struct scope *scope, struct model *model, struct error *err);

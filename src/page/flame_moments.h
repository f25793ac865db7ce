/* When a flame graph's weight fell, so that the page can draw the graph of any range of time. */
#pragma once

#include "containers/buf.h"
#include "containers/map.h"
#include "tree/paths.h"

struct flame_moment {
    row_id process_id;
    uint32_t stack;      /* an index in the graph's stacks */
    int64_t first, last; /* from the start of the process: in nanoseconds, and then in bins */
    int64_t weight;      /* spread evenly from the first to the last */
};

typedef VEC(struct flame_moment) flame_moments;

/* `stacks` gives 1 + a stack's index by its id in the model. Calls have no moments. */
void flame_moments_fill(flame_moments *moments, const struct model *model,
                        const struct path_query *query, const struct map *stacks);

/*
 * Sums them in the finest bins that the page has room for, and adds the member "moments".
 * It is null if there are none, or if no bins fit.
 */
void flame_moments_add_json(struct buf *out, const flame_moments *moments);

#pragma once

#include "containers/intern.h"
#include "containers/map.h"
#include "page/detail.h"
#include "page/teller.h"

/* What the lanes of one timeline give by number. A zeroed one is empty. */
struct lane_names {
    struct interner texts, task_ids;
    struct map spawn_locs; /* to the number of the short text */
};

/* It keeps the `wanted` polls, and those that `detail` chose. */
void lane_add_json(struct buf *out, const struct model *model, const struct track *track,
                   const struct detail *detail, const poll_flags *wanted, struct lane_names *names);

void lane_names_add_json(struct buf *out, const struct model *model,
                         const struct lane_names *names);
void lane_names_release(struct lane_names *names);

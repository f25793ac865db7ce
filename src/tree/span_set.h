/* The spans that a user names, and the times at which their tasks were inside them. */
#pragma once

#include "base/error.h"
#include "containers/map.h"
#include "tree/activity.h"

/* A stretch of time that belongs to one task or one poll, which is its owner. */
struct owned_interval {
    int64_t owner, start_ns;
    int64_t latest_end_ns; /* the latest end of this and the owner's earlier intervals */
};

typedef VEC(struct owned_interval) owned_intervals;

/* A zeroed one is empty. */
struct span_set {
    struct map ids;
    owned_intervals by_poll, by_task; /* by owner, then start */
};

/*
 * `wanted` is a name, a span_id or FIELD=VALUE; it is a usage error if no span matches. With
 * `while_idle`, a task is inside a span between its polls too.
 */
bool span_set_fill(struct span_set *set, struct model *model, const char *wanted, bool while_idle,
                   struct error *err);

bool span_set_overlaps(const struct span_set *set, const struct activity *activity);

void span_set_release(struct span_set *set);

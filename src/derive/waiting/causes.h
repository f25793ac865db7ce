/* Groups the time that requests lost into causes, the rows of `wait_causes` and `blame`. */
#pragma once

#include "derive/coverage.h"
#include "derive/waiting/blame.h"
#include "derive/waiting/totals.h"

/* Time that was lost in one await, or in the request that has it. */
struct loss_of_time {
    uint64_t key; /* losses with the same key have one cause */
    int64_t lost_ns;
    struct await await;
};

typedef VEC(struct loss_of_time) loss_list;
typedef SLICE(const struct loss_of_time) loss_slice;

/* A time in which someone was always waiting. */
struct backlog {
    int64_t start_ns, end_ns, lost_ns;
};

struct found_cause {
    struct wait_cause row;
    uint32_t resource; /* of its first wait */
    struct blame blame;
    VEC(struct backlog) backlogs;
};

static inline void cause_release(struct found_cause *cause)
{
    VEC_RELEASE(cause->blame.culprits);
    VEC_RELEASE(cause->backlogs);
}

struct causes {
    struct model *model;
    struct roles *roles;
    struct sites *sites;
    struct totals *totals;
    const struct thresholds *thresholds;
    coverage *pauses;
    await_refs by_resource; /* the awaits kept for the judges, by resource and then time */
    VEC(struct found_cause) all;
};

/* The await's time outside the collector's pauses, which are reported on their own. */
static inline int64_t unpaused_ns(const struct causes *causes, const struct await *await)
{
    return await->dur_ns - coverage_within(&causes->pauses[await->task->process_id - 1],
                                           await->start_ns, END_NS(await));
}

/* Whether the await is selected, and a config does not call its line or its kind slow by design. */
bool counts_as_lost(const struct causes *causes, const struct await *await);

/* Returns the times at which the losses' awaits ended, in order. Release the list. */
value_list sorted_ends(loss_slice losses);

/* Sorts the losses by key and then by time, and visits those of each key. */
typedef void loss_visitor(struct causes *causes, loss_slice losses, void *context);
void each_cause(struct causes *causes, loss_list *losses, loss_visitor *visit, void *context);

/* Moves on to the awaits for the next resource, which are in the order of time. Start zeroed. */
typedef SLICE(struct await *const) await_group;
bool next_resource(const struct causes *causes, await_group *group);

/*
 * Counts who lost what, and finds the blame. NULL if it comes to less than `least` in all.
 * Otherwise the caller may add to the row, until the next call.
 */
struct found_cause *add_cause(struct causes *causes, enum wait_cause_kind kind, loss_slice losses);

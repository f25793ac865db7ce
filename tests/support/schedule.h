/*
 * A random run of a small runtime. It is simulated, so what happened is known without pairing
 * anything, and it shares no code with t9.
 */
#pragma once

#include "support/seeds.h"

enum { MOST_WORKERS = 4 };

enum happening {
    SPAWNS,
    ENDS_TASK,
    WAKES,
    STARTS_POLL,
    ENDS_POLL,
    PARKS,
    UNPARKS,
    ENTERS_SPAN,
    EXITS_SPAN,
    CLOSES_SPAN,
    IS_SAMPLED,
};

struct occurrence {
    int64_t ts_ns;
    enum happening what;
    int worker;
    int64_t task, other; /* the second is a waker or a span */
};

struct schedule {
    int workers;
    VEC(struct occurrence) occurrences; /* in time order */
    struct buf *truth;                  /* as facts_of() gives `schedule_facts`, in any order */
    struct buf *span_tails;             /* each span as it looks without its first enters */
};

extern const char *const schedule_facts[];

struct schedule random_schedule(struct dice *dice, int workers, size_t steps);
void schedule_release(struct schedule *schedule);

/* Each is one thread's, and they are in the order that a recorder would flush them. */
typedef VEC(const struct buf *) batches;

/* Release the vector. */
batches schedule_batches(const struct schedule *schedule, struct dice *dice, size_t most_events);

/* The batch that opens a segment: the boot id, and the runtime's workers. */
const struct buf *schedule_preamble(const struct schedule *schedule);

/* The preamble, then all batches. */
struct buf *schedule_file(const struct schedule *schedule, struct dice *dice, size_t most_events);

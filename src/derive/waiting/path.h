/*
 * A critical path: what a task was doing between two times, and wherever it waited for another
 * task, what that one was doing meanwhile, and so on.
 */
#pragma once

#include "derive/waiting/histories.h"

/* A stretch of the path that goes on in one task. */
struct hop {
    uint32_t parent; /* the index of the hop that it branches from; its own for the first */
    uint32_t depth;
    int64_t task_id, start_ns, end_ns;
    /* The parent's polls around the wait that this task ended. `after` is NULL for a spawner. */
    const struct poll *before, *after;
};

struct step {
    int64_t start_ns, end_ns;
    enum path_state state;
    uint32_t hop;
    const struct poll *before; /* if it waited, the poll before that; may be NULL */
    const struct poll *poll;   /* that ran, or that followed; may be NULL */
};

/* Where the walk stands in one hop. */
struct walker {
    uint32_t hop;
    struct poll_list history;
    size_t begun;  /* how many of those polls start before at_ns */
    int64_t at_ns; /* the time after this has its steps already */
};

/* A zeroed path is empty. One path can be used for many walks. */
struct path {
    const struct histories *histories;
    VEC(struct hop) hops;   /* each after its parent */
    VEC(struct step) steps; /* from the end backwards; they tile the time */
    VEC(struct walker) stack;
    /* Names the queue that the wait after a poll was in, or gives 0. It may be NULL. */
    uint32_t (*queue_after)(void *context, const struct poll *before);
    void *context;
    uint32_t queue; /* the only queue to follow, or 0 for whichever each waiter was in */
};

/* It takes time in proportion to the steps, and no C stack. */
void path_walk(struct path *path, const struct histories *histories, int64_t task_id,
               int64_t start_ns, int64_t end_ns);
void path_release(struct path *path);

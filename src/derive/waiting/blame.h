/*
 * Who kept a task waiting. The waker seldom did: behind a lock, it is just the waiter ahead. So
 * blame passes through a task that was itself in a queue, and through a library's helper. It ends
 * at the task that ran, slept, called or idled meanwhile.
 */
#pragma once

#include "derive/waiting/path.h"
#include "derive/waiting/roles.h"

typedef SLICE(const struct await *const) await_slice;

/* What the tasks of one class did at one line, while others waited for them. */
struct culprit {
    const struct task *task; /* the task with the longest single stretch, or NULL */
    const struct poll *poll; /* the poll in which it ran, or for which it was queued */
    label state, reason, role;
    row_id stack_id;
    double share; /* its share of the time that others waited */
    int64_t longest_ns;
};

struct blame {
    VEC(struct culprit) culprits; /* the largest share first */
    int64_t turn_ns;              /* the median length of the longest turn within a wait */
    bool is_one_turn;             /* most waits were mostly that one turn */
};

/* Blames a sample of the awaits, of which there must be at least one. Release the culprits. */
struct blame find_blame(struct roles *roles, await_slice awaits);

/* The culprit with the largest share that is not a library's helper, or NULL. */
const struct culprit *main_culprit(const struct blame *blame);

/* The poll in which a task let the waiter go on, looking past helpers. NULL if there is none. */
const struct poll *find_release(const struct roles *roles, const struct await *await);

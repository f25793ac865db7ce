/*
 * Most waiting is idleness, so it counts only within a request. Spans are requests. In a process
 * that has none, short-lived tasks are, and the lock waits of all other tasks.
 */
#pragma once

#include "containers/ranks.h"
#include "derive/select.h"
#include "derive/waiting/histories.h"

struct request {
    int64_t start_ns, dur_ns;
    int64_t task_id;      /* the task that ended it */
    row_id span_id;       /* 0 unless it is a span */
    row_id first_poll_id; /* of a span, if it began in one */
    bool is_inner;        /* it lies inside another span */
};

enum request_kind { REQUESTS_SPANS, REQUESTS_TASKS, REQUESTS_LOCK_WAITS };

/* The requests of one process that are alike: by span name or spawn location. */
struct request_group {
    enum request_kind kind;
    const struct process *process;
    str_id name, spawn_loc;
    VEC(struct request) finished;        /* in order of their starts */
    VEC(const struct span *) unfinished; /* open at the end, or dropped at shutdown */
    VEC(struct request) locked_out;      /* lock waits that last to the end */
    int64_t total_ns;
};

typedef VEC(struct request_group) request_groups;

/* Those that the selection will keep. Its processes must be clipped already. */
void find_requests(request_groups *groups, const struct histories *histories,
                   const struct selection *selection);
void request_groups_release(request_groups *groups);

/* The caller releases them. */
value_list finished_durations(const struct request_group *group);

struct request request_of_span(const struct span *span);

/* As much as the trace shows of an unfinished span, with the wait in which it was left. */
struct request request_so_far(const struct histories *histories, const struct span *span);

/* The task's last poll, but for any in which it was only dropped or killed. NULL if it has none. */
const struct poll *last_live_poll(const struct histories *histories, const struct task *task);

/* Stepping by this visits each of `count` items once, and spreads any first few evenly. */
size_t even_stride(size_t count);

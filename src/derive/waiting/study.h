/*
 * The study of one group of requests. Their paths are walked and boiled down to awaits, each with
 * who kept it waiting, and the files that judge them read only those.
 *
 * A path is as long as the queue that it waits in, so walking all of them would take quadratic
 * time. Past a fixed number of steps, the rest of the requests are represented by a sample.
 */
#pragma once

#include "derive/waiting/path.h"
#include "derive/waiting/requests.h"

/* A request that loses less than this is not hurt. */
#define LEAST_LOSS_NS (2 * MILLISECOND)

/* One thing that a task did. */
struct doing {
    int64_t dur_ns;
    const struct poll *poll; /* that ran, or for which it was queued */
    row_id stack_id;
    label state, reason;
};

/* The time for which one other task kept an await waiting, and not as just one of its queue. */
struct turn {
    int64_t task_id, start_ns, end_ns;
    int64_t dur_ns;
    struct doing longest;
    const struct poll *last_poll; /* in which it woke its waiter; may be NULL */
    row_id waking_stack_id;       /* where it did, if tasks are time-sliced */
    bool is_peer;                 /* the task serves such requests too */
};

/* A wait of the request's own task, or of a child that it waited for. */
struct await {
    int64_t start_ns, dur_ns;
    uint32_t request; /* an index in `requests` */
    row_id stack_id;
    label reason, woken_by;
    /* If a task ended it: */
    struct turn main_turn; /* the longest */
    int64_t peers_ns, peer_turns;
};

struct studied_request {
    struct request request;
    double weight; /* how many requests it stands for */
    bool is_slow;
    bool begins_idle; /* with a wait for work, which is no loss */
    size_t first_await, awaits;
    struct doing longest_poll, longest_delay; /* of its own */
};

/* What one cause cost. */
struct harm {
    struct wait_cause row;
    double requests, lost_ns;
    VEC(const struct studied_request *) hurt;
};

struct study {
    const struct histories *histories;
    const struct model *model;
    const struct request_group *group;
    int64_t typical_ns; /* the median, or that of the start or the end if a step lies between */
    int64_t outlier_ns; /* a request this long is beyond the usual spread */
    bool is_sample;
    struct map tasks; /* those that served the requests */
    VEC(struct studied_request) requests;
    VEC(struct await) awaits;
    VEC(struct harm) harms;
};

typedef VEC(const struct await *) await_list;

static inline bool is_exclusion(label reason)
{
    return reason == REASON_LOCK || reason == REASON_SEMAPHORE;
}

/* A stack that has no frame of one's own is a library waiting for work, or a server for its client.
 */
static inline bool is_idleness(const struct study *study, const struct await *await)
{
    const struct stack *stack = await ? model_stack(study->model, await->stack_id) : NULL;
    return stack && !stack->own_frame_id;
}

static inline bool awaits_work(const struct study *study, row_id stack_id)
{
    const struct stack *stack = model_stack(study->model, stack_id);
    return stack && stack->awaits_work == 1;
}

/* Whether it is the wait for work with which its request begins. `await` may be NULL. */
static inline bool is_idle_start(const struct study *study, const struct await *await)
{
    return await && study->requests.items[await->request].begins_idle &&
           awaits_work(study, await->stack_id);
}

/* study.c */
void study_init(struct study *study, const struct histories *histories,
                const struct request_group *group);
void study_release(struct study *study);

/* awaits.c: adds the request's awaits. */
void read_path(struct study *study, const struct path *path, struct studied_request *request);

/* causes.c */
struct harm harm_start(const struct study *study, enum wait_cause_kind cause);
/* `await` may be NULL. */
void harm_add(struct harm *harm, const struct studied_request *request, int64_t lost_ns,
              const struct await *await);
/* The same for a request that was not studied, and so is not listed among the hurt. */
void harm_count(struct harm *harm, const struct request *request, double weight, int64_t lost_ns,
                const struct await *await);
/* Keeps it if any request was hurt. Its reason and stack become those that most of `awaits` had. */
void harm_finish(struct study *study, struct harm *harm, const await_list *awaits);
/* NULL if there is no stack, or it has no frame of one's own. */
const struct frame *own_frame_of(const struct model *model, row_id stack_id);
/* The same for all stacks whose nearest frame of one's own is one line. 0 if there is no stack. */
uint64_t site_of(const struct model *model, row_id stack_id);
/* Whether both are in one function of one's own, and within a line if that is known. */
bool are_side_by_side(const struct model *model, row_id stack_id, row_id other_stack_id);
/* The long poll that a stretch of running or queueing is down to, or 0. */
row_id poll_to_blame(const struct model *model, struct doing doing);

/* Each adds harms: queues.c for awaits that others ended, and so on. */
void judge_queues(struct study *study);
void judge_outliers(struct study *study);
void judge_hangs(struct study *study);

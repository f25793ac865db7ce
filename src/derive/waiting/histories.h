/*
 * Each task's polls in order. A wait is the stretch between two of them, so it is stored nowhere:
 * all that is known of one is worked out here, when it is asked for.
 */
#pragma once

#include "containers/id_map.h"
#include "derive/select.h"
#include "derive/tracks.h"

/* A time in which some worker of a process was not observed. */
struct blackout {
    int64_t process_id, start_ns, end_ns;
};

struct wait_story {
    row_id stack_id, waker_stack_id;
    label reason;
};

/* The poll in which a task was spawned. Its id is 0 if there is none. */
struct spawner {
    row_id poll_id;
    uint32_t task_number;
};

enum { LONG_HISTORY = 32 };

/* Valid until the model's polls, tasks or workers change. */
struct histories {
    const struct model *model;
    struct id_map numbers; /* task id to 1 + its index in `ends`, and in `tasks` if it has a row */
    VEC(uint32_t) ends;    /* where each task's part of `order` ends */
    uint32_t *order;
    uint32_t *positions;      /* for each of the model's polls, its place in its task's history */
    struct poll *copies;      /* NULL, or copies of long histories, so compare polls by id */
    VEC(uint32_t) by_spawn;   /* the indexes of the tasks, in the order of their spawns */
    struct spawner *spawners; /* by the task's index */
    struct tracks tracks;
    VEC(struct wait_story) stories; /* by the id of the poll before the wait; may be empty */
    struct map stacks_before; /* task id to 1 + the index in `wait_stacks` of its first wait */
    struct map open_polls;    /* task id to 1 + an index in `open_polls` */
    struct map last_wakes;    /* task id to 1 + an index in `last_wakes` */
    struct map sees_ends;     /* the processes whose trace records when tasks end */
    struct map misses_idling; /* the processes whose trace omits short waits */
    struct map stop_reasons;  /* a process and a stop_reason to the wait's reason */
    VEC(struct blackout) blackouts; /* by process and time; none overlap */
};

void histories_init(struct histories *histories, const struct model *model);
void histories_release(struct histories *histories);

static inline bool is_copied(const struct histories *histories, size_t length)
{
    return histories->copies && length >= LONG_HISTORY;
}

static inline struct poll_list history_numbered(const struct histories *histories, uint32_t number)
{
    uint32_t start = number > 1 ? histories->ends.items[number - 2] : 0;
    size_t length = histories->ends.items[number - 1] - start;
    return (struct poll_list){is_copied(histories, length) ? histories->copies
                                                           : histories->model->polls.items,
                              histories->order + start, length};
}

/* NULL for 0, and for a task that has no row. */
static inline const struct task *task_numbered(const struct histories *histories, uint32_t number)
{
    const struct model *model = histories->model;
    return number && number <= model->tasks.count ? &model->tasks.items[number - 1] : NULL;
}

/* Like model_task(), but with no search. */
static inline const struct task *task_with_id(const struct histories *histories, int64_t task_id)
{
    return task_numbered(histories, id_map_get(&histories->numbers, task_id));
}

/* Empty for a task that has no polls. */
static inline struct poll_list history_of(const struct histories *histories, int64_t task_id)
{
    uint32_t number = task_id == NULL_INT ? 0 : id_map_get(&histories->numbers, task_id);
    return number ? history_numbered(histories, number) : (struct poll_list){0};
}

/* A poll's place in its task's history. */
static inline size_t position_of(const struct histories *histories, const struct poll *poll)
{
    const struct model *model = histories->model;
    return histories->positions[model_poll(model, poll->poll_id) - model->polls.items];
}

/* How many polls of a task's history start before `ts_ns`. `near` is any poll close by, or NULL. */
static inline size_t history_before(const struct histories *histories, struct poll_list history,
                                    int64_t ts_ns, const struct poll *near)
{
    if (!near || is_copied(histories, history.count))
        return polls_before(history, ts_ns);
    size_t position = position_of(histories, near);
    return poll_at(history, position) == near
               ? polls_before_from(history, ts_ns, position + 1)
               : polls_before_near(history, ts_ns, model_poll(histories->model, near->poll_id));
}

/* When the wait before a poll ended. With no wake recorded, that is the poll's start. */
static inline int64_t poll_ready_ns(const struct poll *poll)
{
    return poll->start_ns - MAX(poll->delay_ns, 0);
}

/* Whether events other than a wake may be missing before a poll. The poll may be NULL. */
static inline bool may_follow_lost_events(const struct poll *poll)
{
    return poll && poll->unmeasured && poll->unmeasured != UNMEASURED_NO_WAKE;
}

static inline int64_t wait_id_after(const struct poll *poll)
{
    return 2 * (int64_t)poll->poll_id + 1;
}

/* For a wait whose start is cut off, and which so follows no poll. */
static inline int64_t wait_id_before(const struct poll *poll)
{
    return 2 * (int64_t)poll->poll_id;
}

struct waker {
    enum woken_by by;
    int64_t task_id;         /* NULL_INT unless a task did it */
    const struct poll *poll; /* in which it did; NULL if the trace lacks that */
};

/* What ended the wait before a poll. */
struct waker waker_of(const struct histories *histories, const struct poll *poll);

/* Like waker_of(), but quicker, because it may leave the waker's poll NULL. */
struct waker waker_without_poll(const struct histories *histories, const struct poll *poll);

static inline struct wait_story story_in(const struct wait_stack *row)
{
    return (struct wait_story){row->stack_id, row->waker_stack_id, row->reason};
}

/* A task's polls lie far apart, so a pass over them asks for each some time before it reads it. */
static ALWAYS_INLINE void prefetch_poll(const struct histories *histories, struct poll_list history,
                                        size_t position)
{
    if (position >= history.count)
        return;
    PREFETCH_ROW(poll_at(history, position));
    if (histories->stories.count) /* its id is its index + 1, unless a selection dropped some */
        __builtin_prefetch(&histories->stories.items[history.items[position] + 1]);
}

/*
 * Describes the wait after `before`, or the wait before the task's first poll if that is NULL. It
 * is inline because returning the struct costs more than filling it.
 */
static inline struct wait_story wait_story(const struct histories *histories, int64_t task_id,
                                           const struct poll *before)
{
    struct wait_story story = {0};
    uint32_t number = before ? 0 : map_get(&histories->stacks_before, (uint64_t)task_id);
    if (number)
        story = story_in(&histories->model->wait_stacks.items[number - 1]);
    else if (before && histories->stories.count)
        story = histories->stories.items[before->poll_id];
    if (!story.reason && before && before->stop_reason)
        story.reason = (label)map_get(&histories->stop_reasons,
                                      map_pair(before->process_id, before->stop_reason));
    return story;
}

/* Like wait_story(), but empty if the evidence is unsound. Either poll may be NULL. */
static inline struct wait_story trusted_story(const struct histories *histories, int64_t task_id,
                                              const struct poll *before, const struct poll *after)
{
    if (!before || may_follow_lost_events(after))
        return (struct wait_story){0};
    struct wait_story story = wait_story(histories, task_id, before);
    /* If a task ended the wait, a dump in a timer or I/O shows another of its pending leaves. */
    bool is_other_leaf = (story.reason == REASON_TIMER || story.reason == REASON_NETWORK) &&
                         after && !is_preemptive(histories->model, after->process_id) &&
                         waker_without_poll(histories, after).by == WOKEN_BY_TASK;
    return is_other_leaf ? (struct wait_story){0} : story;
}

static inline bool has_inferred_polls(const struct model *model, const struct task *task)
{
    return model_process(model, task->process_id)->polls_inferred == 1;
}

static inline struct spawner spawner_of(const struct histories *histories, const struct task *task)
{
    return histories->spawners[task - histories->model->tasks.items];
}

/* The poll that spawned the task, or NULL if the trace lacks it. */
static inline const struct poll *spawning_poll(const struct histories *histories,
                                               const struct task *task)
{
    row_id poll_id = spawner_of(histories, task).poll_id;
    return model_poll(histories->model, poll_id);
}

/* The wake that ended the task's last wait, or NULL. */
const struct last_wake *last_wake_of(const struct histories *histories, int64_t task_id);

/*
 * When the wait after a task's last poll ended, or the trace did. NULL_INT if there is no such
 * wait. `last` is NULL for a task that has no polls.
 */
int64_t end_of_last_wait(const struct histories *histories, const struct task *task,
                         const struct poll *last);

const struct open_poll *open_poll_of(const struct histories *histories, int64_t task_id);

/* Finds the time from the first blackout in `within` to the last. False if there is none. */
bool find_blackout(const struct histories *histories, struct blackout within,
                   struct blackout *found);

/* Whether the selection keeps this stretch of a task's time. The task may be NULL. */
bool selection_keeps(const struct selection *selection, const struct histories *histories,
                     row_id process_id, const struct task *task, int64_t start_ns, int64_t end_ns);

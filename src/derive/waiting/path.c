#include "derive/waiting/path.h"

#include <assert.h>

/* `near` is a poll close to the hop's end, at best the task's own, or NULL. */
static void enter_hop(struct path *path, struct hop hop, const struct poll *near)
{
    struct poll_list history = history_of(path->histories, hop.task_id);
    VEC_PUSH(path->stack, (uint32_t)path->hops.count, history,
             history_before(path->histories, history, hop.end_ns, near), hop.end_ns);
    VEC_ADD(path->hops, hop);
}

/* Goes back to `start_ns`, or to the start of the hop if that comes first. */
static void step_back(struct path *path, int64_t start_ns, struct step step)
{
    struct walker *walker = VEC_LAST(path->stack);
    step.hop = walker->hop;
    step.start_ns = MAX(start_ns, path->hops.items[walker->hop].start_ns);
    step.end_ns = walker->at_ns;
    if (step.start_ns < step.end_ns) {
        VEC_ADD(path->steps, step);
        walker->at_ns = step.start_ns;
    }
}

/* Hands the time back to `hop.start_ns` over to the task of another poll. */
static void branch(struct path *path, const struct poll *to, struct hop hop)
{
    struct walker *walker = VEC_LAST(path->stack);
    const struct hop *own = &path->hops.items[walker->hop];
    hop.task_id = to->task_id;
    hop.parent = walker->hop;
    hop.depth = own->depth + (hop.after != NULL);
    hop.start_ns = MAX(hop.start_ns, own->start_ns);
    hop.end_ns = walker->at_ns;
    walker->at_ns = hop.start_ns;
    if (hop.start_ns == own->start_ns)
        path->stack.count--; /* done, so a chain of any length needs one walker */
    enter_hop(path, hop, to);
}

static bool is_hidden(const struct path *path, const struct poll *before, const struct poll *after,
                      int64_t start_ns)
{
    assert(before || after);
    const struct poll *either = after ? after : before;
    struct blackout found, within = {either->process_id, start_ns, VEC_LAST(path->stack)->at_ns};
    return may_follow_lost_events(after) || find_blackout(path->histories, within, &found);
}

/*
 * A queue need not be fair. If the task at hand was in the same queue as its waiter, then whoever
 * woke it held the place before. So the walk stays with that waker, and skips this task's own past.
 */
static bool is_in_waiters_queue(const struct path *path, const struct poll *before)
{
    const struct hop *hop = &path->hops.items[VEC_LAST(path->stack)->hop];
    uint32_t queue = path->queue;
    if (!queue && hop->after && hop->before)
        queue = path->queue_after(path->context, hop->before);
    return queue && queue == path->queue_after(path->context, before);
}

/* One of the two polls may be NULL. */
static void cross_wait(struct path *path, const struct poll *before, const struct poll *after)
{
    int64_t start_ns = before ? END_NS(before) : NULL_INT;
    struct step step = {.state = PATH_WAITING, .before = before, .poll = after};
    struct waker waker = {0};
    if (after && poll_ready_ns(after) == VEC_LAST(path->stack)->at_ns)
        waker = waker_of(path->histories, after);
    if (waker.poll) {
        const struct walker *walker = VEC_LAST(path->stack);
        step_back(path, MAX(END_NS(waker.poll), start_ns),
                  (struct step){.state = PATH_QUEUED, .poll = after});
        if (walker->at_ns < poll_ready_ns(after) &&
            walker->at_ns <= MAX(start_ns, path->hops.items[walker->hop].start_ns))
            return;
        bool stays = before && path->queue_after && is_in_waiters_queue(path, before);
        branch(path, waker.poll,
               (struct hop){
                   .start_ns = stays ? NULL_INT : start_ns, .before = before, .after = after});
        return;
    }
    if (is_hidden(path, before, after, start_ns))
        step.state = PATH_UNKNOWN;
    step_back(path, start_ns, step);
}

/* Before a task existed, the path is in its spawner. If that is unknown, its waiter just waited. */
static void cross_spawn(struct path *path, const struct task *task)
{
    const struct poll *spawner = spawning_poll(path->histories, task);
    if (spawner && VEC_LAST(path->stack)->at_ns == task->spawn_ns) {
        branch(path, spawner, (struct hop){.start_ns = NULL_INT});
        return;
    }
    const struct hop *hop = &path->hops.items[VEC_LAST(path->stack)->hop];
    while (!hop->after && hop != path->hops.items)
        hop = &path->hops.items[hop->parent];
    step_back(path, NULL_INT,
              (struct step){.state = hop->after ? PATH_WAITING : PATH_UNKNOWN,
                            .before = hop->before,
                            .poll = hop->after});
    if (hop->after)
        VEC_LAST(path->steps)->hop = hop->parent;
}

static void cross_first_stretch(struct path *path, int64_t task_id, const struct poll *first)
{
    const struct task *task = task_with_id(path->histories, task_id);
    bool was_spawned = task && task->spawn_ns != NULL_INT;
    if (was_spawned && VEC_LAST(path->stack)->at_ns <= task->spawn_ns)
        cross_spawn(path, task);
    else if (first && !was_spawned)
        cross_wait(path, NULL, first);
    else
        step_back(path, was_spawned ? task->spawn_ns : NULL_INT,
                  (struct step){.state = PATH_UNKNOWN});
}

/* Adds one step, or one hop. Either way the walk moves back in time, or past a poll. */
static void advance(struct path *path)
{
    struct walker *walker = VEC_LAST(path->stack);
    int64_t task_id = path->hops.items[walker->hop].task_id;
    const struct poll *before = poll_at(walker->history, walker->begun - 1);
    const struct poll *after = poll_at(walker->history, walker->begun);
    const struct open_poll *open = after ? NULL : open_poll_of(path->histories, task_id);
    if (before && END_NS(before) >= walker->at_ns) {
        walker->begun--;
        step_back(path, before->start_ns, (struct step){.state = PATH_RUNNING, .poll = before});
    } else if (open && open->start_ns < walker->at_ns) {
        step_back(path, open->start_ns, (struct step){.state = PATH_RUNNING});
    } else if (after && poll_ready_ns(after) < walker->at_ns) {
        step_back(path, MAX(poll_ready_ns(after), before ? END_NS(before) : NULL_INT),
                  (struct step){.state = PATH_QUEUED, .poll = after});
    } else if (before) {
        cross_wait(path, before, after);
    } else {
        cross_first_stretch(path, task_id, after);
    }
}

void path_walk(struct path *path, const struct histories *histories, int64_t task_id,
               int64_t start_ns, int64_t end_ns)
{
    path->histories = histories;
    path->hops.count = path->steps.count = 0;
    enter_hop(path, (struct hop){.task_id = task_id, .start_ns = start_ns, .end_ns = end_ns}, NULL);
    while (path->stack.count > 0) {
        const struct walker *walker = VEC_LAST(path->stack);
        if (walker->at_ns <= path->hops.items[walker->hop].start_ns)
            path->stack.count--;
        else
            advance(path);
    }
    assert(start_ns >= end_ns || VEC_LAST(path->steps)->start_ns == start_ns);
}

void path_release(struct path *path)
{
    VEC_RELEASE(path->hops);
    VEC_RELEASE(path->steps);
    VEC_RELEASE(path->stack);
}

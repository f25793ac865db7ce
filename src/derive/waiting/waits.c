#include "derive/waiting/waits.h"

/* Without rows to keep, a task's waits are in the table only until they are marked. */
static bool makes_rows(const struct wait_listing *listing)
{
    return listing->writes_rows || listing->model->wait_marks;
}

static void add_if_seen(struct wait_listing *listing, struct wait wait, int64_t end_ns)
{
    wait.dur_ns = end_ns - wait.start_ns;
    if (wait.dur_ns > 0 && makes_rows(listing))
        VEC_ADD(listing->model->waits, wait);
}

static void add_length(struct wait_listing *listing, const struct task *task,
                       const struct poll *before, int64_t end_ns)
{
    if (listing->model->wait_lengths && before && end_ns > END_NS(before))
        VEC_PUSH(*listing->model->wait_lengths, END_NS(before), end_ns - END_NS(before),
                 task->spawn_loc, before->worker_id);
}

static struct wait start_wait(struct wait_listing *listing, const struct task *task,
                              const struct poll *before)
{
    struct wait_story story = makes_rows(listing)
                                  ? wait_story(listing->histories, task->task_id, before)
                                  : (struct wait_story){0};
    return (struct wait){.wait_id = before ? wait_id_after(before) : 0,
                         .process_id = task->process_id,
                         .task_id = task->task_id,
                         .start_ns =
                             before ? END_NS(before)
                                    : model_process(listing->model, task->process_id)->start_ns,
                         .cut = before ? 0 : CUT_START,
                         .reason = story.reason,
                         .stack_id = story.stack_id,
                         .waker_stack_id = story.waker_stack_id,
                         .waker_task_id = NULL_INT,
                         .woken_by = WOKEN_BY_UNKNOWN,
                         .request_id = NULL_INT};
}

static void add_cut_at_end(struct wait_listing *listing, struct wait wait, int64_t end_ns)
{
    wait.cut = wait.cut ? CUT_BOTH : CUT_END;
    wait.waker_stack_id = 0;
    add_if_seen(listing, wait, end_ns);
}

/* `before` is NULL for the task's first poll. */
static void add_wait_between(struct wait_listing *listing, const struct task *task,
                             const struct poll *before, const struct poll *after)
{
    struct wait wait = start_wait(listing, task, before);
    struct blackout hidden;
    int64_t end_ns = poll_ready_ns(after);
    if (find_blackout(listing->histories,
                      (struct blackout){task->process_id, wait.start_ns, end_ns}, &hidden)) {
        if (before)
            add_cut_at_end(listing, wait, hidden.start_ns);
        /* Polls may be lost in between, so what follows could be another wait. */
        wait.start_ns = hidden.end_ns;
        wait.cut = CUT_START;
        wait.reason = 0;
        wait.stack_id = 0;
    } else {
        add_length(listing, task, before, end_ns);
    }
    if (wait.cut)
        wait.wait_id = wait_id_before(after);
    if (listing->writes_rows) {
        struct waker waker = waker_without_poll(listing->histories, after);
        wait.waker_task_id = waker.task_id;
        wait.woken_by = (label)waker.by;
    }
    wait.before_echo = (int8_t)(after->is_echo == 1);
    add_if_seen(listing, wait, end_ns);
}

/* `last` is NULL for a task that has no polls. */
static void add_last_wait(struct wait_listing *listing, const struct task *task,
                          const struct poll *last)
{
    struct wait wait = start_wait(listing, task, last);
    int64_t end_ns = end_of_last_wait(listing->histories, task, last);
    if (end_ns == NULL_INT)
        return;
    if (!last)
        wait.wait_id = wait_id_after(VEC_LAST(listing->model->polls)) + ++listing->spare_ids;
    const struct last_wake *wake = last_wake_of(listing->histories, task->task_id);
    struct blackout hidden, whole = {task->process_id, wait.start_ns, end_ns};
    if (find_blackout(listing->histories, whole, &hidden)) {
        add_cut_at_end(listing, wait, hidden.start_ns);
    } else if (wake) {
        bool is_by_task = history_of(listing->histories, wake->waker_task_id).count > 0;
        wait.waker_task_id = is_by_task ? wake->waker_task_id : NULL_INT;
        wait.woken_by = is_by_task ? WOKEN_BY_TASK : WOKEN_BY_DRIVER;
        add_if_seen(listing, wait, wake->ts_ns);
        add_length(listing, task, last, wake->ts_ns);
    } else {
        add_cut_at_end(listing, wait, end_ns);
    }
}

static void add_waits_of(struct wait_listing *listing, const struct task *task)
{
    struct poll_list history = history_of(listing->histories, task->task_id);
    const struct poll *before = NULL;
    bool starts_waiting = task->spawn_ns == NULL_INT &&
                          (!has_inferred_polls(listing->model, task) ||
                           wait_story(listing->histories, task->task_id, NULL).stack_id);
    for (size_t i = 0; i < history.count; i++) {
        const struct poll *poll = poll_at(history, i);
        prefetch_poll(listing->histories, history, i + POLLS_AHEAD);
        if (poll->unmeasured != UNMEASURED_AFTER_UNFINISHED && (before || starts_waiting))
            add_wait_between(listing, task, before, poll);
        before = poll;
    }
    add_last_wait(listing, task, before);
}

static void mark_wait(struct wait_listing *listing, const struct wait *wait,
                      const struct await *await)
{
    wait_marks *marks = listing->model->wait_marks;
    unsigned mark = (await->role == ROLE_IDLE && !await->request ? WAIT_FOR_WORK : 0) |
                    (await->role == ROLE_QUEUE ? WAIT_IN_QUEUE : 0) |
                    (wait->stack_id || wait->reason ? WAIT_IS_TOLD : 0);
    if (!mark)
        return;
    VEC_EXTEND(*marks, (size_t)wait->wait_id + 1);
    marks->items[wait->wait_id] = (uint8_t)mark;
    if (await->role == ROLE_CALL && wait->stack_id)
        VEC_PUSH(listing->marked_calls, wait->wait_id, await->site);
}

void list_waits_of(struct wait_listing *listing, const struct task *task, const await_list *awaits)
{
    struct model *model = listing->model;
    size_t first = model->waits.count;
    if (model->polls.count > 0)
        add_waits_of(listing, task);
    const struct await *await = awaits->items;
    VEC_EACH_FROM (wait, model->waits, first) {
        while (await < VEC_LAST(*awaits) && await[1].start_ns <= wait->start_ns)
            await++;
        if (model->wait_marks)
            mark_wait(listing, wait, await);
        if (!listing->writes_rows)
            continue;
        const struct call_site *site = site_of(&listing->roles->sites, await);
        wait->role = await->role;
        wait->role_rule = role_rule_of(listing->roles, site, await->evidence);
        wait->request_id =
            await->request ? model->requests.items[await->request - 1].request_id : NULL_INT;
        VEC_ADD(listing->sites, await->site);
    }
    if (!listing->writes_rows)
        model->waits.count = first;
}

void finish_listing(struct wait_listing *listing)
{
    VEC_EACH (call, listing->marked_calls) {
        if (is_late_queue(&listing->roles->sites.all.items[call->site]))
            listing->model->wait_marks->items[call->wait_id] |= WAIT_IN_QUEUE;
    }
    VEC_RELEASE(listing->marked_calls);
    for (size_t i = 0; i < listing->sites.count; i++) {
        const struct call_site *site = &listing->roles->sites.all.items[listing->sites.items[i]];
        struct wait *wait = &listing->model->waits.items[i];
        if (wait->role == ROLE_CALL && is_late_queue(site)) {
            wait->role = ROLE_QUEUE;
            wait->role_rule = role_rule_of(listing->roles, site, site->evidence);
        }
    }
    VEC_RELEASE(listing->sites);
    VEC_SORT(listing->model->waits, wait_id);
}

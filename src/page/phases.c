#include "page/phases.h"

#include <assert.h>

struct lister {
    phases *list;
    const struct histories *histories;
    struct task_stretch stretch;
    const struct process *process;
    const struct poll *before; /* the latest poll, which may be an echo */
    struct phase wait;         /* the one in progress */
};

static void add(struct lister *lister, struct phase phase)
{
    bool is_seen = phase.end_ns > phase.start_ns || phase.state == PATH_RUNNING;
    if (is_seen && phase.end_ns > lister->stretch.start_ns &&
        phase.start_ns < lister->stretch.end_ns)
        VEC_ADD(*lister->list, phase);
}

/* `after` is NULL for the task's last wait. */
static void describe_wait(struct lister *lister, const struct poll *after)
{
    int64_t task_id = lister->stretch.task->task_id;
    struct wait_story story = lister->before
                                  ? trusted_story(lister->histories, task_id, lister->before, after)
                                  : wait_story(lister->histories, task_id, NULL);
    if (story.stack_id)
        lister->wait.stack_id = story.stack_id;
    if (story.reason)
        lister->wait.reason = story.reason;
}

static void add_poll(struct lister *lister, const struct poll *poll)
{
    describe_wait(lister, poll);
    lister->before = poll;
    if (poll->is_echo == 1)
        return;
    struct phase wait = lister->wait;
    wait.end_ns = MAX(poll_ready_ns(poll), wait.start_ns);
    wait.poll = poll;
    wait.woken_by = waker_without_poll(lister->histories, poll).by;
    if (may_follow_lost_events(poll))
        wait = (struct phase){wait.start_ns, wait.end_ns, PATH_UNKNOWN};
    add(lister, wait);
    add(lister, (struct phase){wait.end_ns, poll->start_ns, PATH_QUEUED, poll});
    add(lister, (struct phase){poll->start_ns, END_NS(poll), PATH_RUNNING, poll,
                               model_poll_stack(lister->histories->model, poll)});
    lister->wait = (struct phase){END_NS(poll), .state = PATH_WAITING};
}

static void add_ending(struct lister *lister)
{
    const struct task *task = lister->stretch.task;
    const struct open_poll *open = open_poll_of(lister->histories, task->task_id);
    bool was_woken = last_wake_of(lister->histories, task->task_id) != NULL;
    int64_t end_ns = task->end_ns != NULL_INT ? task->end_ns : lister->process->end_ns;
    describe_wait(lister, NULL);
    struct phase wait = lister->wait;
    wait.end_ns = open ? open->start_ns : end_of_last_wait(lister->histories, task, lister->before);
    if (wait.end_ns == NULL_INT)
        return;
    struct blackout hidden;
    if (find_blackout(lister->histories,
                      (struct blackout){task->process_id, wait.start_ns, wait.end_ns}, &hidden)) {
        add(lister, (struct phase){wait.start_ns, wait.end_ns, PATH_UNKNOWN});
    } else {
        wait.is_endless = !open && !was_woken;
        add(lister, wait);
    }
    if (open)
        add(lister, (struct phase){open->start_ns, lister->process->end_ns, PATH_RUNNING,
                                   .stack_id = open->stack_id, .is_endless = true});
    else if (was_woken)
        add(lister, (struct phase){wait.end_ns, end_ns, PATH_QUEUED, .is_endless = true});
}

size_t stretch_polls(const struct histories *histories, struct task_stretch stretch)
{
    struct poll_list history = history_of(histories, stretch.task->task_id);
    return polls_before(history, stretch.end_ns) - polls_before(history, stretch.start_ns);
}

void phases_list(phases *list, const struct histories *histories, struct task_stretch stretch)
{
    const struct task *task = stretch.task;
    struct poll_list history = history_of(histories, task->task_id);
    struct lister lister = {list, histories, stretch,
                            model_process(histories->model, task->process_id)};
    assert(lister.process);
    /* Start at the last poll that ended before the stretch, since the next wait may overlap it. */
    size_t next = polls_before(history, stretch.start_ns);
    for (; next > 0; next--) {
        const struct poll *poll = poll_at(history, next - 1);
        if (poll->is_echo != 1 && END_NS(poll) <= stretch.start_ns)
            break;
    }
    lister.before = poll_at(history, next - 1);
    lister.wait =
        (struct phase){MAX(task->spawn_ns, lister.process->start_ns), .state = PATH_WAITING};
    if (lister.before)
        lister.wait.start_ns = END_NS(lister.before);
    else if (has_inferred_polls(histories->model, task) &&
             !wait_story(histories, task->task_id, NULL).stack_id)
        lister.wait.state = PATH_UNKNOWN;
    list->count = 0;
    for (; next < history.count && lister.wait.start_ns < stretch.end_ns; next++)
        add_poll(&lister, poll_at(history, next));
    if (next == history.count)
        add_ending(&lister);
}

#include "derive/waiting/effects.h"

#include "containers/sort.h"

#include <stdlib.h>

/* Each cause is compared with only the largest of its process. */
enum { MOST_LARGER_CAUSES = 8 };

static bool is_only_worker(const struct model *model, const struct poll *poll)
{
    VEC_EACH (runtime, model->runtimes) {
        if (runtime->process_id == poll->process_id &&
            runtime->runtime == model_runtime(model, poll->worker_id))
            return runtime->workers == 1;
    }
    return false;
}

static bool leads_stall(const struct model *model, const struct poll *poll)
{
    VEC_EACH (stall, model->stalls) {
        if (stall->lead_poll_id == poll->poll_id)
            return true;
    }
    return is_only_worker(model, poll);
}

const struct poll *find_stall(const struct histories *histories, const struct task *task,
                              int64_t start_ns, int64_t end_ns)
{
    const struct model *model = histories->model;
    const struct poll *own = poll_at(history_of(histories, task->task_id), 0), *best = NULL;
    if (!own || model_process(model, task->process_id)->workers_drive_io != 1)
        return NULL;
    int64_t most_ns = 0;
    VEC_EACH (each, histories->tracks.longest) {
        const struct poll *poll = *each;
        int64_t stalled_ns = overlap_ns(poll->start_ns, END_NS(poll), start_ns, end_ns);
        if (poll->process_id == task->process_id && stalled_ns > most_ns &&
            model_runtime(model, poll->worker_id) == model_runtime(model, own->worker_id) &&
            leads_stall(model, poll)) {
            best = poll;
            most_ns = stalled_ns;
        }
    }
    return best;
}

/*
 * A queue that builds up during a stall and drains after it is that stall's effect:
 *
 *     worker    |======= blocked =======|
 *     queue                         ..:::::::::...
 */
static row_id find_stall_behind(const struct causes *causes, const struct found_cause *cause)
{
    const struct thresholds *thresholds = causes->thresholds;
    const struct task *task = model_task(causes->model, cause->row.task_id);
    const struct poll *longest = NULL;
    double balance_ns = 0;
    VEC_EACH (backlog, cause->backlogs) {
        const struct poll *poll =
            (double)backlog->lost_ns < thresholds->least
                ? NULL
                : find_stall(causes->sites->histories, task,
                             backlog->start_ns - (int64_t)thresholds->least, backlog->end_ns);
        bool is_effect =
            poll && poll->start_ns - backlog->start_ns < poll->dur_ns &&
            (double)(backlog->end_ns - END_NS(poll)) <= thresholds->outlier * (double)poll->dur_ns;
        balance_ns += (double)(is_effect ? backlog->lost_ns : -backlog->lost_ns);
        if (is_effect && (!longest || poll->dur_ns > longest->dur_ns))
            longest = poll;
    }
    return longest && balance_ns > 0 ? longest->poll_id : 0;
}

/*
 * When a lock is freed, its whole queue runs into the next pool at once:
 *
 *     lock    ..::::::::::|        ..::::::::::|
 *     pool                ::::..               ::::..
 */
static bool strikes_only_with(const struct found_cause *cause, const struct found_cause *larger,
                              int64_t slack_ns)
{
    const struct backlog *only = larger->backlogs.items;
    double balance_ns = 0;
    VEC_EACH (backlog, cause->backlogs) {
        size_t begun = VEC_COUNT_BELOW(larger->backlogs, start_ns, backlog->start_ns + 1);
        bool is_within = begun > 0 && only[begun - 1].end_ns + slack_ns >= backlog->start_ns;
        balance_ns += (double)(is_within ? backlog->lost_ns : -backlog->lost_ns);
    }
    return balance_ns > 0;
}

static void mark_effect(const struct causes *causes, struct found_cause *cause,
                        const struct found_cause *largest)
{
    struct wait_cause *row = &cause->row;
    if (row->cause == WAIT_HANG || row->cause == WAIT_LONG_POLL || row->culprit_poll_id)
        return;
    if (row->cause != WAIT_SLOW_CALL && row->cause != WAIT_REPEATED)
        row->culprit_poll_id = find_stall_behind(causes, cause);
    for (const struct found_cause *larger = largest;
         larger < MIN(cause, largest + MOST_LARGER_CAUSES) && !row->follows_id; larger++) {
        if (larger->row.cause != WAIT_HANG &&
            strikes_only_with(cause, larger, (int64_t)causes->thresholds->least))
            row->follows_id =
                larger->row.follows_id ? larger->row.follows_id : larger->row.cause_id;
    }
}

/* Rounding takes its remainder from the last row, so that the rows add up to the time lost. */
static void write_blame(struct model *model, const struct found_cause *cause)
{
    int64_t left_ns = cause->row.lost_ns;
    VEC_EACH (culprit, cause->blame.culprits) {
        int64_t share_ns = (int64_t)(culprit->share * (double)cause->row.lost_ns);
        int64_t blamed_ns =
            culprit == VEC_LAST(cause->blame.culprits) ? left_ns : MIN(share_ns, left_ns);
        left_ns -= blamed_ns;
        VEC_PUSH(model->blame, .cause_id = cause->row.cause_id,
                 .task_id = culprit->task ? culprit->task->task_id : NULL_INT,
                 .state = culprit->state, .reason = culprit->reason, .stack_id = culprit->stack_id,
                 .blamed_ns = blamed_ns);
    }
}

static int by_process_and_loss(const void *left, const void *right)
{
    const struct wait_cause *a = left, *b = right;
    if (a->process_id != b->process_id)
        return COMPARE(a->process_id, b->process_id);
    return a->lost_ns != b->lost_ns ? COMPARE(b->lost_ns, a->lost_ns)
                                    : COMPARE(a->cause_id, b->cause_id);
}

/* A pool that leaks is a queue before it is a hang. */
static void mark_preludes(struct model *model, const struct causes *causes)
{
    struct map hangs = {0};
    VEC_EACH (cause, causes->all) {
        if (cause->row.cause == WAIT_HANG)
            map_put(&hangs, cause->resource, cause->row.cause_id);
    }
    VEC_EACH (cause, causes->all) {
        if (cause->row.cause != WAIT_HANG && map_get(&hangs, cause->resource))
            model->wait_causes.items[cause->row.cause_id - 1].follows_id =
                map_get(&hangs, cause->resource);
    }
    map_release(&hangs);
}

void write_causes(struct causes *causes)
{
    struct model *model = causes->model;
    VEC_EACH (cause, causes->all)
        cause->row.cause_id = (row_id)(cause - causes->all.items); /* to keep the order of ties */
    if (causes->all.count > 0)
        qsort(causes->all.items, causes->all.count, sizeof *causes->all.items, by_process_and_loss);
    const struct found_cause *largest = causes->all.items;
    VEC_EACH (cause, causes->all) {
        largest = largest->row.process_id == cause->row.process_id ? largest : cause;
        cause->row.cause_id = (row_id)model->wait_causes.count + 1;
        mark_effect(causes, cause, largest);
        VEC_ADD(model->wait_causes, cause->row);
        write_blame(model, cause);
    }
    mark_preludes(model, causes);
    VEC_EACH (cause, causes->all)
        cause_release(cause);
    VEC_RELEASE(causes->all);
}

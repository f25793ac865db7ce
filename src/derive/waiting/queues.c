/* All of a wait in a queue is lost. Who the culprit is decides only the wording. */
#include "containers/sort.h"
#include "derive/waiting/judges.h"

#include <math.h>

/* A pool is sized from this many waits around its worst. */
enum { MOST_HANDOFFS = 2000 };

/* A holder that never queued is unseen, so counts can be too low. Most must equal the highest. */
static int64_t steady_count(value_list *counts)
{
    int64_t usual = quantile_of(counts, 0.5);
    return usual > 0 && quantile_of(counts, 0.99) == usual ? usual : NULL_INT;
}

/*
 * While a queue never empties, each holder has its place from leaving the queue until it lets the
 * next one go. The pool is as large as the number of those that overlap:
 *
 *     place 1   |=== a ===|=== c ===|=== e ===|
 *     place 2        |=== b ===|=== d ===|
 */
static void measure_pool(struct causes *causes, loss_slice losses, struct wait_cause *row)
{
    struct sites *sites = causes->sites;
    size_t worst = VEC_COUNT_BELOW(losses, await.start_ns, row->start_ns);
    size_t first = worst - MIN(worst, MOST_HANDOFFS / 2),
           end = MIN(first + MOST_HANDOFFS, losses.count);
    value_list starts = {0}, ends = {0}, counts = {0};
    double unseen_ns = 0, all_ns = 0, held_ns = 0;
    for (size_t i = first; i < end; i++) {
        const struct await *await = &losses.items[i].await;
        const struct poll *release = find_release(causes->roles, await);
        struct await own;
        all_ns += await->woken_by ? (double)await->dur_ns : 0;
        if (release &&
            find_earlier_await(sites, release, resource_of(sites, await), await->start_ns, &own)) {
            VEC_ADD(starts, END_NS(&own));
            VEC_ADD(ends, END_NS(await));
            held_ns += (double)(END_NS(await) - END_NS(&own));
        } else if (await->woken_by) {
            unseen_ns += (double)await->dur_ns;
        }
    }
    sort_values(&starts);
    sort_values(&ends);
    for (size_t ended = 0, begun = 0; ended < ends.count; ended++) {
        while (begun < starts.count && starts.items[begun] < ends.items[ended])
            begun++;
        VEC_ADD(counts, (int64_t)begun - (int64_t)ended);
    }
    if (2 * unseen_ns < all_ns) {
        row->at_once = row->reason == REASON_LOCK ? NULL_INT : steady_count(&counts);
        row->culprit_ns = (int64_t)(held_ns / (double)ends.count);
    }
    VEC_RELEASE(starts);
    VEC_RELEASE(ends);
    VEC_RELEASE(counts);
}

/* By Little's law: the jobs that ended while some were queued, times the length of one. */
static int64_t count_threads(const struct thresholds *thresholds, loss_slice losses,
                             int64_t service_ns)
{
    value_list ends = sorted_ends(losses);
    double served = 0, queued_ns = 0;
    VEC_EACH (loss, losses) {
        if (loss->lost_ns < service_ns)
            continue;
        served += (double)count_between(&ends, loss->await.start_ns, END_NS(&loss->await));
        queued_ns += (double)loss->await.dur_ns;
    }
    VEC_RELEASE(ends);
    double threads = queued_ns > 0 ? served * (double)service_ns / queued_ns : 0;
    return threads > 0.5 && 100 * fabs(threads - round(threads)) < 2 * thresholds->share * threads
               ? llround(threads)
               : NULL_INT;
}

/*
 * How long within the window the task was not waiting for other tasks to give it work. Another task
 * also ends a call that a library's helper answers, so a rule's word for a call counts first.
 */
static int64_t busy_time(struct causes *causes, const struct task *task)
{
    const struct process *process = model_process(causes->model, task->process_id);
    await_list awaits = {0};
    int64_t busy_ns = 0, since_ns = NULL_INT;
    read_roles(causes->roles, task, &awaits);
    VEC_EACH (await, awaits) {
        if (!await->after)
            break;
        bool is_call = await->role == ROLE_CALL && await->evidence == BY_RULE;
        if (since_ns == NULL_INT ||
            (!is_call &&
             waker_without_poll(causes->sites->histories, await->after).by == WOKEN_BY_TASK))
            since_ns = poll_ready_ns(await->after);
        busy_ns += overlap_ns(since_ns, END_NS(await->after), process->from_ns, process->to_ns);
        since_ns = END_NS(await->after);
    }
    VEC_RELEASE(awaits);
    return busy_ns;
}

/* How many tasks of the culprit's class each answered `share` of the calls. NULL_INT if one. */
static int64_t count_servers(const struct causes *causes, loss_slice losses,
                             const struct task *culprit)
{
    const struct family *family = causes->sites->family;
    uint32_t least = (uint32_t)ceil((double)losses.count * causes->thresholds->share / 100);
    struct map answers = {0};
    int64_t servers = 0;
    VEC_EACH (loss, losses) {
        const struct task *server =
            loss->await.after ? task_with_id(family->histories, loss->await.after->waker_task_id)
                              : NULL;
        if (server && class_of(family, server) == class_of(family, culprit))
            servers += map_increment(&answers, (uint64_t)server->task_id) == least;
    }
    map_release(&answers);
    return servers > 1 ? servers : NULL_INT;
}

/* Whether the culprit is of the waiter's class, or a task of that class spawned it. */
static bool is_peer(const struct family *family, const struct task *culprit,
                    const struct task *waiter)
{
    const struct task *parent = parent_of(family, culprit);
    return class_of(family, culprit) == class_of(family, waiter) ||
           (parent && come_and_go(class_of(family, culprit)) &&
            class_of(family, parent) == class_of(family, waiter));
}

/*
 * A library's limit has a holder only in one's own code. A peer is a holder only if it idles, or if
 * one of its turns keeps many waiting for far longer than is usual.
 */
static bool has_holder(const struct causes *causes, const struct found_cause *cause)
{
    const struct wait_cause *row = &cause->row;
    const struct task *culprit = model_task(causes->model, row->culprit_task_id);
    const struct stack_role *known = model_stack_role(causes->model, row->stack_id);
    const struct stack *stack = model_stack(causes->model, row->culprit_stack_id);
    if (!culprit || (known && known->role && !(stack && stack->own_frame_id)))
        return false;
    if (main_culprit(&cause->blame)->role == ROLE_IDLE ||
        !is_peer(causes->sites->family, culprit, model_task(causes->model, row->task_id)))
        return true;
    return cause->blame.is_one_turn && (double)row->queue_length >= causes->thresholds->outlier &&
           (double)cause->blame.turn_ns >=
               causes->thresholds->outlier * (double)MAX(row->p50_without_ns, 0);
}

/*
 * Idle workers that hand each other jobs also end their waits in turn. The blame then leads to no
 * holder, but to the task that finds or makes the work, or to a peer that reads a pipe of jobs.
 */
static bool is_idle_pool(const struct causes *causes, const struct call_site *site,
                         const struct found_cause *cause)
{
    const struct culprit *culprit = main_culprit(&cause->blame);
    const struct stack *stack = culprit ? model_stack(causes->model, culprit->stack_id) : NULL;
    if (!stack)
        return false;
    bool thread_idles =
        culprit->role == ROLE_IDLE && shares_workers(causes->model, site->process_id);
    if (is_peer(causes->sites->family, culprit->task,
                model_task(causes->model, cause->row.task_id)))
        return thread_idles && culprit->reason == REASON_SYSCALL && site->evidence != BY_RULE;
    if (site->evidence != BY_TURNS || is_send(site))
        return false;
    if (site->reason == REASON_CHANNEL)
        return cause->row.all_requests == NULL_INT;
    return site->reason == REASON_CONDITION && (thread_idles || stack->awaits_work == 1);
}

static void judge_queue(struct causes *causes, loss_slice losses, void *context)
{
    struct found_cause *cause = add_cause(causes, WAIT_CONTENTION, losses);
    if (!cause)
        return;
    struct wait_cause *row = &cause->row;
    const struct call_site *site = site_of(causes->sites, &losses.items->await);
    const struct task *culprit = model_task(causes->model, row->culprit_task_id);
    if (is_idle_pool(causes, site, cause)) {
        cause_release(&causes->all.items[--causes->all.count]);
    } else if (site->evidence == BY_SERVICE && row->woken_by == WOKEN_BY_THREAD) {
        row->cause = WAIT_BLOCKING_POOL;
        row->at_once = count_threads(causes->thresholds, losses, site->service_ns);
        row->culprit_ns = row->at_once == NULL_INT ? NULL_INT : site->service_ns;
    } else if (site->evidence == BY_SERVICE && culprit) {
        row->cause = WAIT_BOTTLENECK;
        row->culprit_ns = site->service_ns;
        row->busy_ns = busy_time(causes, culprit);
        row->at_once = count_servers(causes, losses, culprit);
    } else if (has_holder(causes, cause)) {
        row->cause = WAIT_HOLDER;
    } else {
        row->culprit_ns = NULL_INT;
        measure_pool(causes, losses, row);
    }
}

/* Only a task frees a lock. If I/O ended a background task's wait, the lock did not matter. */
static bool is_other_branch(const struct causes *causes, const struct await *await)
{
    return !await->request && await->woken_by == WOKEN_BY_DRIVER &&
           site_of(causes->sites, await)->reason == REASON_LOCK &&
           !is_preemptive(causes->model, await->task->process_id);
}

void judge_queues(struct causes *causes)
{
    loss_list losses = {0};
    for (await_group group = {0}; next_resource(causes, &group); losses.count = 0) {
        VEC_EACH (each, group) {
            const struct await *await = *each;
            const struct call_site *site = site_of(causes->sites, await);
            if (await->role == ROLE_QUEUE && !is_other_branch(causes, await) &&
                counts_as_lost(causes, await))
                VEC_PUSH(losses, site->resource,
                         MAX(unpaused_ns(causes, await) - site->service_ns, 0), *await);
        }
        each_cause(causes, &losses, judge_queue, NULL);
    }
    VEC_RELEASE(losses);
}

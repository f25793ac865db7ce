/*
 * Judges the awaits that other tasks or threads ended. Those at one line are judged together, by
 * the cause that fits most of their time.
 */
#include "containers/sort.h"
#include "derive/waiting/lines.h"
#include "derive/waiting/queue.h"

#include <assert.h>

/* What is known of the awaits at one line. */
struct line {
    await_list awaits; /* in order of their starts */
    enum wait_cause_kind cause, other_cause;
    bool is_exclusion, is_shared;
    int64_t *waited_ns; /* by request */
    const struct await **longest;
};

static void weigh_causes(const struct study *study, struct line *line, judged_slice judged)
{
    double by_cause[WAIT_LONG_POLL + 1] = {0};
    double total = 0, excluded = 0, labelled = 0, shared = 0, handed_on = 0;
    VEC_EACH (each, judged) {
        const struct await *await = each->await;
        double time = (double)await->dur_ns * study->requests.items[await->request].weight;
        by_cause[each->cause] += time;
        total += time;
        shared += each->is_shared ? time : 0;
        handed_on += await->peer_turns > 0 ? time : 0;
        labelled += await->reason ? time : 0;
        excluded += is_exclusion(await->reason) ? time : 0;
    }
    for (enum wait_cause_kind cause = WAIT_HOLDER; cause <= WAIT_LONG_POLL; cause++)
        line->cause = by_cause[cause] > by_cause[line->cause] ? cause : line->cause;
    for (enum wait_cause_kind cause = WAIT_HOLDER; cause <= WAIT_LONG_POLL; cause++) {
        if (cause != line->cause && by_cause[cause] >= 0.3 * total)
            line->other_cause = cause;
    }
    /* With no stack, waiters that wake each other in turn show a lock. */
    line->is_exclusion = labelled > 0 ? excluded * 2 > labelled : handed_on * 2 > total;
    line->is_shared = shared * 2 > total;
}

static struct line read_line(const struct study *study, judged_slice judged)
{
    struct line line = {.waited_ns = mem_zeroed(study->requests.count, sizeof(int64_t)),
                        .longest = mem_zeroed(study->requests.count, sizeof(void *))};
    VEC_EACH (each, judged) {
        const struct await *await = each->await, **longest = &line.longest[await->request];
        VEC_ADD(line.awaits, await);
        line.waited_ns[await->request] += await->dur_ns;
        if (!*longest || (*longest)->dur_ns < await->dur_ns)
            *longest = await;
    }
    weigh_causes(study, &line, judged);
    return line;
}

/* How long the requests that are not slow wait at this line. */
static int64_t usual_wait(const struct study *study, const struct line *line, double q)
{
    value_list times = {0};
    VEC_EACH (request, study->requests) {
        if (!request->is_slow)
            VEC_ADD(times, line->waited_ns[request - study->requests.items]);
    }
    int64_t usual_ns = quantile_of(&times, q);
    VEC_RELEASE(times);
    return usual_ns;
}

/* Which part of a request's time at a line is lost, and when that counts. */
struct yardstick {
    int64_t fair_ns;    /* what it would take anyway */
    bool outliers_only; /* nothing shows a queue, so a steady wait is just a call */
};

static bool works_serially(const struct doing *doing)
{
    return doing->state == PATH_RUNNING || doing->reason == REASON_TIMER;
}

static struct yardstick choose_yardstick(const struct study *study, struct line *line,
                                         const struct turn *turn)
{
    const struct doing *doing = &turn->longest;
    if (line->is_exclusion || line->cause == WAIT_CONTENTION)
        return (struct yardstick){0};
    /* Requests that share one call, which a peer makes, lose no more than if each made its own. */
    if (line->cause == WAIT_HOLDER && line->is_shared)
        return (struct yardstick){usual_wait(study, line, 0.25), .outliers_only = turn->is_peer};
    if (line->cause == WAIT_HOLDER && works_serially(doing))
        return (struct yardstick){usual_wait(study, line, 0.5), true};
    int64_t service_ns = line->cause == WAIT_HOLDER ? NULL_INT : service_time(study, &line->awaits);
    if (service_ns == NULL_INT && line->cause == WAIT_BOTTLENECK && works_serially(doing))
        service_ns = doing->dur_ns;
    if (service_ns != NULL_INT)
        return (struct yardstick){service_ns};
    /* A connection's task only passes calls on, many at once, and a pool can have threads to spare.
     */
    line->cause = WAIT_SLOW_CALL;
    line->other_cause = 0;
    return (struct yardstick){usual_wait(study, line, 0.5), true};
}

static void count_hurt(const struct study *study, const struct line *line,
                       struct yardstick yardstick, struct harm *harm)
{
    VEC_EACH (studied, study->requests) {
        size_t index = (size_t)(studied - study->requests.items);
        int64_t dur_ns = studied->request.dur_ns;
        int64_t lost_ns = line->waited_ns[index] - yardstick.fair_ns;
        bool is_hurt = lost_ns * 3 >= dur_ns;
        if (yardstick.outliers_only) {
            /* Many short ones are repeated calls, which outliers.c judges. */
            lost_ns = line->longest[index] ? line->longest[index]->dur_ns - yardstick.fair_ns : 0;
            is_hurt = dur_ns >= study->outlier_ns && lost_ns * 2 >= dur_ns - study->typical_ns;
        }
        if (is_hurt && lost_ns >= LEAST_LOSS_NS && !is_idle_start(study, line->longest[index]))
            harm_add(harm, studied, lost_ns, line->longest[index]);
    }
}

static const struct await *longest_of(judged_slice judged, enum wait_cause_kind cause)
{
    const struct judged *longest = NULL;
    VEC_EACH (each, judged) {
        if (each->cause == cause && (!longest || each->await->dur_ns > longest->await->dur_ns))
            longest = each;
    }
    assert(longest); /* a line's cause is that of some await */
    return longest->await;
}

/* The await that shows the culprit best: the longest of that cause, and one with a stack if any. */
static const struct await *exhibit_of(judged_slice judged, enum wait_cause_kind cause)
{
    const struct await *longest = longest_of(judged, cause), *with_stack = NULL;
    VEC_EACH (each, judged) {
        const struct turn *turn = &each->await->main_turn;
        if (each->cause == cause && turn->longest.stack_id &&
            turn->longest.state == longest->main_turn.longest.state &&
            (cause == WAIT_CONTENTION || turn->task_id == longest->main_turn.task_id) &&
            (!with_stack || each->await->dur_ns > with_stack->dur_ns))
            with_stack = each->await;
    }
    return with_stack && with_stack->dur_ns * 2 >= longest->dur_ns ? with_stack : longest;
}

/* In a queue, the longest turn on a path is the odd one out, so this is the median of those. */
static int64_t usual_turn(const await_list *awaits, enum wait_cause_kind cause)
{
    value_list turns = {0};
    VEC_EACH (each, *awaits) {
        const struct await *await = *each;
        if (cause == WAIT_BOTTLENECK)
            VEC_ADD(turns, await->main_turn.longest.dur_ns);
        else if (await->peer_turns > 0)
            VEC_ADD(turns, await->peers_ns / await->peer_turns);
    }
    int64_t usual_ns = quantile_of(&turns, 0.5);
    VEC_RELEASE(turns);
    return usual_ns;
}

static void describe_culprit(const struct study *study, const struct line *line,
                             const struct turn *turn, struct wait_cause *row)
{
    row->culprit_task_id = turn->task_id;
    row->culprit_state = turn->longest.state;
    row->culprit_reason = turn->longest.reason;
    bool is_sliced = turn->longest.state == PATH_RUNNING && study->group->process->preemptive == 1;
    row->culprit_stack_id = is_sliced ? stack_during(study, turn) : turn->longest.stack_id;
    bool is_queue = line->cause == WAIT_CONTENTION || line->cause == WAIT_BOTTLENECK;
    row->culprit_ns = is_queue ? usual_turn(&line->awaits, line->cause) : turn->dur_ns;
    if (line->cause == WAIT_HOLDER && turn->longest.dur_ns * 2 > turn->dur_ns)
        row->culprit_poll_id = poll_to_blame(study->model, turn->longest);
    else if (line->cause == WAIT_CONTENTION)
        row->at_once = permits(study, &line->awaits);
    else if (line->cause == WAIT_BOTTLENECK)
        row->busy_ns = busy_time(study, turn->task_id);
}

/* Requests that do little but wait to be notified are subscriptions, and that wait is idleness. */
static bool is_subscription(const struct study *study, const struct line *line,
                            const struct await *exhibit)
{
    return exhibit->reason == REASON_CONDITION && line->cause == WAIT_HOLDER &&
           usual_wait(study, line, 0.5) * 2 > study->typical_ns;
}

/* A request may hold a lock while it awaits a reply. One that awaits work does so at once. */
static bool is_behind_leader(const struct study *study, const struct await *await)
{
    row_id holder_stack_id = await->main_turn.longest.stack_id;
    return await->reason == REASON_LOCK && await->main_turn.is_peer &&
           awaits_work(study, holder_stack_id) &&
           (study->group->kind == REQUESTS_LOCK_WAITS ||
            are_side_by_side(study->model, await->stack_id, holder_stack_id));
}

/*
 * In a pool whose members take turns to wait for work, the lock is how the others are idle. Where
 * the holder has no stack, other awaits at that line tell.
 */
static bool follows_leader(const struct study *study, const struct await *exhibit)
{
    if (exhibit->main_turn.longest.stack_id)
        return is_behind_leader(study, exhibit);
    VEC_EACH (await, study->awaits) {
        if (is_behind_leader(study, await) &&
            are_side_by_side(study->model, await->stack_id, exhibit->stack_id))
            return true;
    }
    return false;
}

/* A task that a timer starts, only to cancel the call, had no part in it. */
static bool has_culprit(const struct line *line, const struct await *exhibit)
{
    return exhibit->woken_by == WOKEN_BY_TASK &&
           (line->cause != WAIT_SLOW_CALL || exhibit->main_turn.dur_ns * 10 >= exhibit->dur_ns);
}

static void judge_line(struct study *study, judged_slice judged)
{
    struct line line = read_line(study, judged);
    const struct await *exhibit = exhibit_of(judged, line.cause);
    struct yardstick yardstick = choose_yardstick(study, &line, &exhibit->main_turn);
    struct harm harm = harm_start(study, line.cause);
    harm.row.other_cause = (label)line.other_cause;
    if (!is_subscription(study, &line, exhibit) && !follows_leader(study, exhibit))
        count_hurt(study, &line, yardstick, &harm);
    if (harm.hurt.count > 0) {
        harm.row.queue_length = queue_length(study, &line.awaits);
        if (has_culprit(&line, exhibit))
            describe_culprit(study, &line, &exhibit->main_turn, &harm.row);
        if (line.cause == WAIT_BLOCKING_POOL) {
            harm.row.at_once = servers(study, &line.awaits, yardstick.fair_ns);
            harm.row.culprit_ns = harm.row.at_once == 0 ? NULL_INT : yardstick.fair_ns;
        }
    }
    harm_finish(study, &harm, &line.awaits);
    VEC_RELEASE(line.awaits);
    mem_free(line.waited_ns);
    mem_free(line.longest);
}

void judge_queues(struct study *study)
{
    judged_list all = judge_awaits(study);
    for (size_t first = 0, end; first < all.count; first = end) {
        end = VEC_COUNT_BELOW(all, site, all.items[first].site + 1);
        judge_line(study, (judged_slice){all.items + first, end - first});
    }
    VEC_RELEASE(all);
}

/*
 * A request that asks an actor or a pool waits on a reply, as in any call. It is in a queue if
 * others are served first, one at a time:
 *
 *     server   |== a ==|== b ==|== c ==|
 *     b          .............|
 *     c             ..................|
 *
 * A connection's reader also answers one after another, but its calls run side by side. They take
 * as long however many are ahead, and the reader waits only on the network.
 */
#include "containers/sort.h"
#include "derive/waiting/judges.h"

/* For each await, how many were waiting as it began, and then its duration. */
static keyed_vec list_ahead(loss_slice calls)
{
    value_list ends = sorted_ends(calls);
    keyed_vec ahead = {0};
    size_t ended = 0;
    VEC_EACH (call, calls) {
        while (ends.items[ended] <= call->await.start_ns)
            ended++;
        VEC_PUSH(ahead, (call - calls.items) - (int64_t)ended, (uint64_t)call->await.dur_ns);
    }
    VEC_RELEASE(ends);
    sort_keyed(ahead.items, ahead.count);
    return ahead;
}

/* How long a call takes alone, if even quick calls slow down behind a crowd. Else NULL_INT. */
static int64_t time_alone(const struct thresholds *thresholds, loss_slice calls)
{
    keyed_vec ahead = list_ahead(calls);
    size_t alone = VEC_COUNT_BELOW(ahead, key, ahead.items[0].key + 1);
    size_t crowded = VEC_COUNT_BELOW(ahead, key, (VEC_LAST(ahead)->key + 1) / 2);
    int64_t alone_ns = quantile_among(ahead.items, alone, 0.5);
    bool grows = (double)VEC_LAST(ahead)->key >= thresholds->outlier && crowded >= alone &&
                 quantile_among(ahead.items + crowded, ahead.count - crowded, 0.1) > 2 * alone_ns;
    VEC_RELEASE(ahead);
    return grows ? alone_ns : NULL_INT;
}

/* Whether the task was at work on this call, and not just listening, before it answered. */
static bool worked_before(struct roles *roles, const struct poll *answer, int64_t since_ns)
{
    const struct histories *histories = roles->sites.histories;
    const struct task *task = task_with_id(histories, answer->task_id);
    size_t position = position_of(histories, answer);
    if (!task || task->helper || position == 0)
        return false;
    struct await last = await_after(&roles->sites, task, position - 1);
    const struct call_site *site = settled_site(roles, last.site);
    if (site->reason == REASON_NETWORK && site->evidence != BY_RULE)
        return site->known && site->known->callback;
    bool mostly_ran = last.dur_ns * 2 < END_NS(answer) - since_ns;
    return site->role == ROLE_PAUSE || site->role == ROLE_QUEUE || site->reason == REASON_SYSCALL ||
           (site->role == ROLE_CALL && site->evidence == BY_RULE) ||
           (mostly_ran && site->role != ROLE_IDLE && site->stack_id);
}

/* The usual gap between a server's answers, if most calls queued behind one. Else NULL_INT. */
static int64_t time_between_answers(struct roles *roles, loss_slice calls, bool *is_working)
{
    const struct histories *histories = roles->sites.histories;
    keyed_vec by_end = {0};
    VEC_EACH (call, calls)
        VEC_PUSH(by_end, END_NS(&call->await), (uint64_t)(call - calls.items));
    sort_keyed(by_end.items, by_end.count);
    struct map last_answers = {0};
    value_list gaps = {0};
    int64_t balance_ns = 0, work_balance = 0;
    VEC_EACH (entry, by_end) {
        const struct await *await = &calls.items[entry->value].await;
        const struct poll *answer = waker_of(histories, await->after).poll;
        const struct poll *last =
            answer ? model_poll(histories->model, map_get(&last_answers, (uint64_t)answer->task_id))
                   : NULL;
        bool is_behind = last && last->poll_id != answer->poll_id && END_NS(last) > await->start_ns;
        balance_ns += is_behind ? await->dur_ns : -await->dur_ns;
        if (is_behind) {
            VEC_ADD(gaps, MAX(END_NS(await) - END_NS(last), 0));
            work_balance += worked_before(roles, answer, END_NS(last)) ? 1 : -1;
        }
        if (answer)
            map_put(&last_answers, (uint64_t)answer->task_id, answer->poll_id);
    }
    int64_t usual_ns = balance_ns > 0 ? quantile_of(&gaps, 0.5) : NULL_INT;
    *is_working = work_balance > 0;
    VEC_RELEASE(gaps);
    VEC_RELEASE(by_end);
    map_release(&last_answers);
    return usual_ns;
}

/*
 * A server builds its own locks on conditions. A peer that waited for its client was not working on
 * an answer, so it held something. A thread of the same name is a peer only if both wait for
 * clients there:
 *
 *     peer      |begin| ....... reads its client ....... |commit|
 *     waiter        |run| ...... waits on a condition ........|
 */
static bool is_behind_idle_peer(struct roles *roles, const struct await *await)
{
    const struct family *family = roles->sites.family;
    const struct task *peer =
        await->after ? task_with_id(family->histories, await->after->waker_task_id) : NULL;
    if (!peer || class_of(family, peer) != class_of(family, await->task) ||
        site_of(&roles->sites, await)->reason != REASON_CONDITION ||
        !shares_workers(family->model, peer->process_id))
        return false;
    await_list theirs = {0};
    int64_t idle_ns = 0;
    read_awaits(&roles->sites, peer, await->start_ns, END_NS(await), &theirs);
    VEC_EACH (their, theirs) {
        const struct call_site *site = settled_site(roles, their->site);
        struct await own;
        if (site->role == ROLE_IDLE &&
            (site->reason == REASON_SELECT || site->reason == REASON_NETWORK) &&
            (!await->before ||
             find_earlier_await(&roles->sites, await->before, site->resource, NULL_INT, &own)))
            idle_ns += overlap_ns(their->start_ns, END_NS(their), await->start_ns, END_NS(await));
    }
    VEC_RELEASE(theirs);
    return idle_ns * 2 > await->dur_ns;
}

static void make_queue(struct sites *sites, loss_slice calls, enum evidence evidence,
                       int64_t service_ns)
{
    VEC_EACH (call, calls) {
        struct call_site *site = site_of(sites, &call->await);
        site->role = ROLE_QUEUE;
        site->evidence = (label)evidence;
        site->service_ns = service_ns;
    }
}

static void judge_service(struct causes *causes, loss_slice calls, void *context)
{
    const struct await *longest = &calls.items->await;
    VEC_EACH (call, calls)
        longest = call->await.dur_ns > longest->dur_ns ? &call->await : longest;
    if ((double)longest->dur_ns < causes->thresholds->least)
        return;
    /* The holder lets the first go, and the rest follow each other. */
    const struct await *first = longest;
    VEC_EACH (call, calls) {
        if (END_NS(&call->await) < END_NS(first) &&
            END_NS(&call->await) > END_NS(longest) - longest->dur_ns / 2)
            first = &call->await;
    }
    if (is_behind_idle_peer(causes->roles, first)) {
        make_queue(causes->sites, calls, BY_HOLDER, 0);
        return;
    }
    if ((double)calls.count < causes->thresholds->fewest)
        return;
    int64_t service_ns = time_alone(causes->thresholds, calls);
    if (longest->woken_by == WOKEN_BY_TASK) {
        bool is_working;
        int64_t gap_ns = time_between_answers(causes->roles, calls, &is_working);
        service_ns = is_working || service_ns != NULL_INT ? gap_ns : NULL_INT;
    }
    if (service_ns != NULL_INT)
        make_queue(causes->sites, calls, BY_SERVICE, service_ns);
}

/* A new thread that waits for another may only be waiting for its first job. */
static bool is_first_job(const struct model *model, const struct await *await)
{
    const struct request *request = request_numbered(model, await->request);
    return request && request->origin == FROM_SPAWN && shares_workers(model, request->process_id);
}

void find_served_queues(struct causes *causes, await_list *awaits)
{
    const struct sites *sites = causes->sites;
    loss_list calls = {0};
    for (await_group group = {0}; next_resource(causes, &group); calls.count = 0) {
        VEC_EACH (each, group) {
            const struct await *await = *each;
            const struct call_site *site = site_of(sites, await);
            if (await->role == ROLE_CALL && await->woken_by &&
                !is_first_job(causes->model, await) &&
                (site->reason != REASON_JOIN || await->woken_by == WOKEN_BY_THREAD))
                VEC_PUSH(calls, await->woken_by, .await = *await);
        }
        each_cause(causes, &calls, judge_service, NULL);
    }
    VEC_RELEASE(calls);
    VEC_EACH (await, *awaits) {
        if (await->role == ROLE_CALL && is_late_queue(site_of(sites, await))) {
            await->role = ROLE_QUEUE;
            await->evidence = site_of(sites, await)->evidence;
        }
    }
}

/*
 * Calls vary by nature, so only a request that is an outlier of its kind loses time in them: what
 * exceeds the usual at the same call chain. A report that always takes 50 ms loses nothing.
 */
#include "containers/sort.h"
#include "derive/waiting/effects.h"
#include "derive/waiting/judges.h"

/* What is usual for a kind comes from an even sample of at most this many. */
enum { MOST_SAMPLED = 4000 };

struct usual {
    int64_t dur_ns, calls;
    size_t sampled;
    int64_t outlier_ns; /* a request this long is beyond the usual spread */
};

/* One request's calls at one site. */
struct site_sum {
    const struct await *longest;
    int64_t dur_ns, lost_ns;
};

struct judging {
    struct causes *causes;
    uint64_t kind_key; /* of the kind at hand, as is `usual` */
    struct usual usual;
    await_list awaits, of_child; /* of the request at hand */
    VEC(struct site_sum) sums;
    loss_list slow, repeated, stalled;
};

static int64_t active_ns(const struct request *request)
{
    return request->dur_ns - request->idle_ns;
}

/*
 * If latency stepped up or down, most requests may be slow. So each end is measured too. A thread's
 * name says little of its work, so only its requests that make calls are alike.
 */
static struct usual find_usual(const struct causes *causes, const struct kind_total *kind)
{
    const struct thresholds *thresholds = causes->thresholds;
    keyed_vec by_time = {0};
    value_list calls = {0};
    for (size_t i = 0; i < kind->requests.count; i += 1 + kind->requests.count / MOST_SAMPLED) {
        const struct request *request = request_numbered(causes->model, kind->requests.items[i]);
        if (request->outcome != REQUEST_FINISHED ||
            (request->calls <= 0 && shares_workers(causes->model, request->process_id)))
            continue;
        VEC_PUSH(by_time, request->start_ns, (uint64_t)active_ns(request));
        VEC_ADD(calls, request->calls);
    }
    sort_keyed(by_time.items, by_time.count);
    size_t count = by_time.count,
           part = (double)count >= 4 * thresholds->fewest ? count / 4 : count;
    int64_t whole_ns = quantile_among(by_time.items, count, 0.5);
    int64_t end_ns = MIN(quantile_among(by_time.items, part, 0.5),
                         quantile_among(by_time.items + count - part, part, 0.5));
    bool has_step = (double)whole_ns >= thresholds->outlier * (double)end_ns;
    double usual_ns = (double)(has_step ? end_ns : whole_ns);
    double spread_ns = usual_ns - (double)quantile_among(by_time.items, count, 0.1);
    double outlier_ns = MAX(usual_ns * thresholds->outlier,
                            usual_ns + MAX(spread_ns * thresholds->spread, thresholds->least));
    struct usual usual = {(int64_t)usual_ns, quantile_of(&calls, 0.5), count,
                          (int64_t)MIN(outlier_ns, (double)LATEST_TIME)};
    VEC_RELEASE(by_time);
    VEC_RELEASE(calls);
    return usual;
}

/* Gathers the request's awaits. Its children's awaits in own code replace its waits for them. */
static void gather_awaits(struct judging *judging, const struct request *request)
{
    struct roles *roles = judging->causes->roles;
    const struct cutter *cutter = judging->causes->totals->cutter;
    read_roles_of(roles, request, &judging->awaits);
    size_t own = judging->awaits.count;
    for (const struct task *child = task_numbered(cutter->histories, request->last_child); child;
         child = task_numbered(cutter->histories, requests_of(cutter, child)->elder_child)) {
        read_roles(roles, child, &judging->of_child);
        VEC_EACH (await, judging->of_child) {
            if (site_of(&roles->sites, await)->own_frames > 0)
                VEC_ADD(judging->awaits, *await);
        }
    }
    VEC_EACH (await, judging->awaits) {
        await->request = request_number(cutter->model, request);
        const struct task *waker =
            judging->awaits.count > own && await->after
                ? task_with_id(cutter->histories, waker_of(cutter->histories, await->after).task_id)
                : NULL;
        bool is_inside = await->start_ns >= request->start_ns && await->start_ns < END_NS(request);
        if (!is_inside || (waker && await->role == ROLE_CALL &&
                           requests_of(cutter, waker)->adopter == await->request))
            await->role = 0;
    }
}

/*
 * A thread that waits for another, or sleeps, mostly has nothing to do. Its I/O is a call,
 * and so is what a library's file calls one or puts in a job.
 */
static bool is_judged_call(const struct model *model, const struct call_site *site,
                           const struct await *await)
{
    if (!is_call_or_pause(await->role))
        return false;
    if (!shares_workers(model, site->process_id))
        return !site->stack_id || site->app_frames > 0;
    return is_in_job(site) || (await->evidence == BY_RULE && await->role == ROLE_CALL) ||
           site->reason == REASON_NETWORK || site->reason == REASON_SELECT ||
           site->reason == REASON_SYSCALL;
}

/* Returns the time that the request lost at all sites, and puts each site's part in `sums`. */
static int64_t sum_calls(struct judging *judging, const struct request *request)
{
    struct map numbers = {0};
    int64_t lost_ns = 0;
    judging->sums.count = 0;
    VEC_EACH (await, judging->awaits) {
        const struct call_site *site = site_of(judging->causes->sites, await);
        if (!is_judged_call(judging->causes->model, site, await))
            continue;
        size_t index =
            map_index(&numbers, map_pair(await->site, await->has_stack), judging->sums.count);
        if (index == judging->sums.count)
            VEC_PUSH(judging->sums, await);
        struct site_sum *sum = &judging->sums.items[index];
        sum->longest = await->dur_ns > sum->longest->dur_ns ? await : sum->longest;
        sum->dur_ns += unpaused_ns(judging->causes, await);
    }
    VEC_EACH (sum, judging->sums) {
        sum->lost_ns =
            MAX(sum->dur_ns - usual_time_at(judging->causes->totals, request, sum->longest), 0);
        lost_ns += sum->lost_ns;
    }
    map_release(&numbers);
    return lost_ns;
}

static void add_loss(struct judging *judging, loss_list *losses, uint64_t key, int64_t lost_ns,
                     const struct await *await)
{
    if (counts_as_lost(judging->causes, await))
        VEC_PUSH(*losses, key, lost_ns, *await);
}

/* The await only stands for the request here. The poll is kept in its `after`. */
static void add_stall(struct judging *judging, struct await await, const struct poll *poll,
                      int64_t lost_ns)
{
    row_id stack_id = model_poll_stack(judging->causes->model, poll);
    await.after = poll;
    add_loss(judging, &judging->stalled,
             map_pair(poll->process_id, stack_id ? stack_id : ~poll->spawn_loc), lost_ns, &await);
}

/* True if most of the excess went to one long poll: its own, or one that it queued behind. */
static bool blame_long_poll(struct judging *judging, const struct request *request,
                            int64_t excess_ns)
{
    const struct model *model = judging->causes->model;
    VEC_EACH (await, judging->awaits) {
        const struct poll *poll = await->after;
        if (!poll || poll->task_id != request->task_id)
            continue;
        int64_t ran_ns =
            overlap_ns(poll->start_ns, END_NS(poll), request->start_ns, END_NS(request));
        int64_t ready_ns =
            overlap_ns(END_NS(await), poll->start_ns, request->start_ns, END_NS(request));
        if (MAX(ran_ns, ready_ns) * 2 < excess_ns)
            continue;
        if (ran_ns < ready_ns)
            poll = model_delaying_poll(model, poll);
        if (poll && poll->dur_ns >= SHORTEST_STALL_NS)
            add_stall(judging, *await, poll, MIN(MAX(ran_ns, ready_ns), excess_ns));
        return true;
    }
    return false;
}

static void add_slow_call(struct judging *judging, const struct await *call, int64_t lost_ns)
{
    const struct sites *sites = judging->causes->sites;
    const struct poll *stall =
        find_stall(sites->histories, call->task, call->start_ns, END_NS(call));
    if (stall &&
        2 * overlap_ns(stall->start_ns, END_NS(stall), call->start_ns, END_NS(call)) >= lost_ns &&
        (double)(END_NS(call) - END_NS(stall)) <= judging->causes->thresholds->least)
        add_stall(judging, *call, stall, lost_ns);
    else
        add_loss(judging, &judging->slow,
                 site_of(sites, call)->stack_id ? resource_of(sites, call) : judging->kind_key,
                 lost_ns, call);
}

/*
 *     usual      |..|..|
 *     slow_call  |..|..............|
 *     repeated   |..|..|..|..|..|..|
 */
static void judge_request(struct judging *judging, const struct request *request)
{
    int64_t excess_ns = active_ns(request) - judging->usual.dur_ns, queued_ns = 0;
    gather_awaits(judging, request);
    VEC_EACH (await, judging->awaits)
        queued_ns += await->role == ROLE_QUEUE ? await->dur_ns : 0;
    if (queued_ns * 2 >= excess_ns || blame_long_poll(judging, request, excess_ns))
        return;
    int64_t lost_ns = sum_calls(judging, request);
    if (lost_ns * 2 < excess_ns)
        return;
    const struct site_sum *worst = judging->sums.items, *worst_with_stack = NULL;
    VEC_EACH (sum, judging->sums) {
        worst = sum->lost_ns > worst->lost_ns ? sum : worst;
        if (sum->longest->has_stack &&
            (!worst_with_stack || sum->dur_ns > worst_with_stack->dur_ns))
            worst_with_stack = sum;
    }
    bool is_one_call = (worst->longest->dur_ns - (worst->dur_ns - worst->lost_ns)) * 2 >= lost_ns;
    /* A worker that finds its next job at once does not wait, so its jobs look like one. */
    if (!is_one_call && request->origin == FROM_IDLE &&
        (!request->is_served ||
         runs_threads(model_process(judging->causes->model, request->process_id))))
        return;
    if (is_one_call || request->calls < MAX(2 * judging->usual.calls, judging->usual.calls + 3))
        add_slow_call(judging, worst->longest, MIN(worst->lost_ns, excess_ns));
    else
        add_loss(judging, &judging->repeated, judging->kind_key, MIN(lost_ns, excess_ns),
                 (worst_with_stack ? worst_with_stack : worst)->longest);
}

/* Even if too few requests finished to compare with, an abandoned call is lost time. */
static void judge_abandoned(struct judging *judging, const struct request *request)
{
    gather_awaits(judging, request);
    VEC_EACH (await, judging->awaits) {
        if (await->role == ROLE_CALL && await->evidence == BY_RULE &&
            await->dur_ns * 2 > request->dur_ns)
            add_slow_call(judging, await, await->dur_ns);
    }
}

/* Stacks are sampled, so a kind's slow calls without one join its first call that has one. */
static void place_unlabelled(loss_list *slow, size_t first)
{
    const struct loss_of_time *labelled = NULL;
    VEC_EACH_FROM (loss, *slow, first)
        labelled = !labelled && loss->await.has_stack ? loss : labelled;
    VEC_EACH_FROM (loss, *slow, first)
        loss->key = labelled && !loss->await.has_stack ? labelled->key : loss->key;
}

static void judge_kind(struct judging *judging, const struct kind_total *kind)
{
    const struct causes *causes = judging->causes;
    if ((double)kind->row.max_ns < causes->thresholds->least)
        return;
    size_t first = judging->slow.count;
    judging->kind_key = map_pair(kind->row.process_id, kind->row.kind);
    judging->usual = find_usual(causes, kind);
    bool has_usual = (double)judging->usual.sampled >= causes->thresholds->fewest;
    VEC_EACH (number, kind->requests) {
        const struct request *request = request_numbered(causes->model, *number);
        if (request->task_id == NULL_INT || request->outcome == REQUEST_OPEN)
            continue;
        if (has_usual && active_ns(request) >= judging->usual.outlier_ns)
            judge_request(judging, request);
        else if (!has_usual && request->outcome == REQUEST_CANCELLED)
            judge_abandoned(judging, request);
    }
    place_unlabelled(&judging->slow, first);
}

static struct usual usual_for(const struct causes *causes, loss_slice losses)
{
    const struct request *first = request_numbered(causes->model, losses.items->await.request);
    return find_usual(causes, kind_of(causes->totals, first));
}

/* Most of a thread's requests may be wakes that found no work, so their median would mislead. */
static void add_slow_calls(struct causes *causes, loss_slice losses, void *context)
{
    struct found_cause *cause = add_cause(causes, WAIT_SLOW_CALL, losses);
    if (cause && shares_workers(causes->model, cause->row.process_id))
        cause->row.typical_ns = usual_for(causes, losses).dur_ns;
}

static void add_repeats(struct causes *causes, loss_slice losses, void *context)
{
    struct found_cause *cause = add_cause(causes, WAIT_REPEATED, losses);
    if (!cause)
        return;
    value_list counts = {0};
    VEC_EACH (loss, losses)
        VEC_ADD(counts, request_numbered(causes->model, loss->await.request)->calls);
    cause->row.waits = quantile_of(&counts, 0.5);
    cause->row.usual_waits = usual_for(causes, losses).calls;
    VEC_RELEASE(counts);
}

static void add_stalls(struct causes *causes, loss_slice losses, void *context)
{
    struct found_cause *cause = add_cause(causes, WAIT_LONG_POLL, losses);
    VEC_EACH (loss, losses) {
        if (cause && (!cause->row.culprit_poll_id || loss->lost_ns == cause->row.max_ns))
            cause->row.culprit_poll_id = loss->await.after->poll_id;
    }
}

void judge_slow_requests(struct causes *causes)
{
    struct judging judging = {causes};
    VEC_EACH (kind, causes->totals->kinds)
        judge_kind(&judging, kind);
    each_cause(causes, &judging.slow, add_slow_calls, NULL);
    each_cause(causes, &judging.repeated, add_repeats, NULL);
    each_cause(causes, &judging.stalled, add_stalls, NULL);
    VEC_RELEASE(judging.awaits);
    VEC_RELEASE(judging.of_child);
    VEC_RELEASE(judging.sums);
    VEC_RELEASE(judging.slow);
    VEC_RELEASE(judging.repeated);
    VEC_RELEASE(judging.stalled);
}

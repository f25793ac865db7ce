/* Judges the slow requests that no queue explains, by what they have and typical ones lack. */
#include "containers/sort.h"
#include "derive/waiting/study.h"
#include "text/regex.h"

/* Not those of getting one, such as get_connection or db.connect. */
static const char connection_names[] = "(?i)^((handle|serve|client|http|tcp|tls|h2|ws)[_.: ]*)*"
                                       "(conn|connection|session|(web)?socket)$";

struct usual {
    int64_t awaits, waited_ns;
    int64_t longest_ns; /* of the awaits that no task or thread ended */
};

struct verdict {
    int64_t key; /* the same for those that make one finding */
    enum wait_cause_kind cause;
    const struct studied_request *request;
    const struct await *await;
    int64_t lost_ns;
    row_id poll_id;
};

typedef SLICE(const struct await) await_slice;

static await_slice awaits_of(const struct study *study, const struct studied_request *request)
{
    return (await_slice){request->awaits ? study->awaits.items + request->first_await : NULL,
                         request->awaits};
}

static const struct await *longest_call(await_slice awaits)
{
    const struct await *longest = NULL;
    VEC_EACH (await, awaits) {
        bool is_call = await->woken_by == WOKEN_BY_DRIVER || await->woken_by == WOKEN_BY_UNKNOWN;
        if (is_call && (!longest || await->dur_ns > longest->dur_ns))
            longest = await;
    }
    return longest;
}

static int64_t total_of(await_slice awaits, int64_t *longest_ns)
{
    int64_t total_ns = *longest_ns = 0;
    VEC_EACH (await, awaits) {
        total_ns += await->dur_ns;
        *longest_ns = MAX(*longest_ns, await->dur_ns);
    }
    return total_ns;
}

static struct usual find_usual(const struct study *study)
{
    value_list counts = {0}, totals = {0}, calls = {0};
    VEC_EACH (request, study->requests) {
        if (request->is_slow)
            continue;
        int64_t longest_ns;
        const struct await *call = longest_call(awaits_of(study, request));
        VEC_ADD(counts, (int64_t)request->awaits);
        VEC_ADD(totals, total_of(awaits_of(study, request), &longest_ns));
        VEC_ADD(calls, call ? call->dur_ns : 0);
    }
    struct usual usual = {quantile_of(&counts, 0.5), quantile_of(&totals, 0.5),
                          quantile_of(&calls, 0.5)};
    VEC_RELEASE(counts);
    VEC_RELEASE(totals);
    VEC_RELEASE(calls);
    return usual;
}

static bool ends_with(const struct await *await, int64_t start_ns, int64_t end_ns)
{
    return END_NS(await) >= end_ns - MILLISECOND && END_NS(await) <= end_ns + SHORTEST_STALL_NS &&
           overlap_ns(await->start_ns, END_NS(await), start_ns, end_ns) * 2 >= await->dur_ns;
}

static bool ran_on_only_worker(const struct model *model, const struct poll *poll)
{
    VEC_EACH (runtime, model->runtimes) {
        if (runtime->process_id == poll->process_id && runtime->workers == 1 &&
            runtime->runtime == model_runtime(model, poll->worker_id))
            return true;
    }
    return false;
}

/* The latest long poll before a time, if it ran on the only worker of the task's runtime. */
static const struct poll *poll_of_only_worker(const struct study *study, int64_t task_id,
                                              int64_t ts_ns)
{
    const struct poll *own = poll_at(history_of(study->histories, task_id), 0), *latest;
    const struct track *track = own ? track_of(&study->histories->tracks, own->worker_id) : NULL;
    if (!track || study->group->process->workers_drive_io != 1 ||
        !ran_on_only_worker(study->model, own))
        return NULL;
    size_t position = polls_before(track->polls, ts_ns);
    while ((latest = poll_at(track->polls, --position)) && latest->dur_ns < SHORTEST_STALL_NS) {
        if (latest->start_ns < ts_ns - SHORTEST_STALL_NS)
            return NULL;
    }
    return latest;
}

/*
 * No timer or I/O is seen to while every worker is in a poll, so a wait that ends as that does
 * lasted because of it. Returns the poll to blame, or 0.
 */
static row_id poll_that_held_up(const struct study *study, const struct await *await,
                                int64_t task_id)
{
    VEC_EACH (stall, study->model->stalls) {
        if (stall->process_id == study->group->process->process_id &&
            ends_with(await, stall->start_ns, END_NS(stall)))
            return stall->lead_poll_id;
    }
    const struct poll *poll = poll_of_only_worker(study, task_id, END_NS(await));
    return poll && ends_with(await, poll->start_ns, END_NS(poll)) ? poll->poll_id : 0;
}

static struct verdict blame_poll(const struct study *study, row_id poll_id, struct verdict verdict)
{
    const struct poll *poll = model_poll(study->model, poll_id);
    if (!poll)
        return (struct verdict){0};
    verdict.cause = WAIT_LONG_POLL;
    verdict.poll_id = poll_id;
    verdict.key =
        (int64_t)(poll->why_stack_id ? site_of(study->model, poll->why_stack_id) : poll->spawn_loc);
    return verdict;
}

static struct verdict judge(const struct study *study, const struct usual *usual,
                            const struct studied_request *request)
{
    int64_t excess_ns = request->request.dur_ns - study->typical_ns, longest_ns;
    int64_t waited_ns = total_of(awaits_of(study, request), &longest_ns);
    const struct await *call = longest_call(awaits_of(study, request));
    const struct doing *work = request->longest_poll.dur_ns > request->longest_delay.dur_ns
                                   ? &request->longest_poll
                                   : &request->longest_delay;
    if (work->dur_ns * 2 >= excess_ns)
        return blame_poll(
            study, poll_to_blame(study->model, *work),
            (struct verdict){.request = request, .lost_ns = MIN(work->dur_ns, excess_ns)});
    if (call && (call->dur_ns - usual->longest_ns) * 2 >= excess_ns) {
        struct verdict verdict = {(int64_t)site_of(study->model, call->stack_id), WAIT_SLOW_CALL,
                                  request, call, MIN(call->dur_ns - usual->longest_ns, excess_ns)};
        row_id poll_id = poll_that_held_up(study, call, request->request.task_id);
        return poll_id ? blame_poll(study, poll_id, verdict) : verdict;
    }
    if ((int64_t)request->awaits >= MAX(2 * usual->awaits, usual->awaits + 3) &&
        (longest_ns - usual->longest_ns) * 2 < excess_ns &&
        (waited_ns - usual->waited_ns) * 2 >= excess_ns)
        return (struct verdict){0, WAIT_REPEATED, request, call,
                                .lost_ns = MIN(waited_ns - usual->waited_ns, excess_ns)};
    return (struct verdict){0};
}

static void add_harm(struct study *study, const struct usual *usual, const struct verdict *first,
                     const struct verdict *end)
{
    struct harm harm = harm_start(study, first->cause);
    await_list evidence = {0};
    value_list counts = {0};
    for (const struct verdict *verdict = first; verdict < end; verdict++) {
        if (verdict->lost_ns > harm.row.max_ns)
            harm.row.culprit_poll_id = verdict->poll_id;
        harm_add(&harm, verdict->request, verdict->lost_ns, verdict->await);
        VEC_ADD(counts, (int64_t)verdict->request->awaits);
        await_slice awaits = awaits_of(study, verdict->request);
        VEC_EACH (await, awaits) {
            if (first->cause == WAIT_REPEATED || await == verdict->await)
                VEC_ADD(evidence, await);
        }
    }
    if (first->cause == WAIT_REPEATED) {
        harm.row.waits = quantile_of(&counts, 0.5);
        harm.row.usual_waits = usual->awaits;
    }
    harm_finish(study, &harm, &evidence);
    VEC_RELEASE(evidence);
    VEC_RELEASE(counts);
}

/* Whether its spans are named like connections, and one has served a request. */
static bool are_connections(const struct study *study)
{
    const struct model *model = study->model;
    const char *name = model_text(model, study->group->name);
    struct error unused;
    struct regex *like_one = mem_require(regex_new(connection_names, &unused));
    bool is_named_so = regex_matches(like_one, name);
    regex_free(like_one);
    const struct span *first =
        is_named_so ? model_span(model, study->group->finished.items->span_id) : NULL;
    for (const struct span *span = first;
         first && span <= VEC_LAST(model->spans) && span->process_id == first->process_id; span++) {
        const struct span *outer = model_span(model, span->enclosing_id);
        if (outer && outer->name == first->name)
            return true;
    }
    return false;
}

/* A connection or a loop lives for as long as its peer likes, and its own waits are idleness. */
static bool are_sessions(const struct study *study)
{
    const struct process *process = study->group->process;
    int64_t length_ns = process->end_ns - process->start_ns, lasting_ns = 0;
    VEC_EACH (request, study->group->finished)
        lasting_ns += request->dur_ns > length_ns / 2 ? request->dur_ns : 0;
    return study->group->kind == REQUESTS_LOCK_WAITS || study->typical_ns > length_ns / 10 ||
           lasting_ns > study->group->total_ns / 2 || are_connections(study);
}

/*
 * A short-lived task may be a connection, which waits for its peer again and again. So only a call
 * counts that it is seen to make once, and only where every wait has a stack.
 */
static bool is_single_call(const struct study *study, const struct verdict *verdict)
{
    if (verdict->cause != WAIT_SLOW_CALL)
        return false;
    uint64_t site = site_of(study->model, verdict->await->stack_id);
    size_t alike = 0;
    await_slice awaits = awaits_of(study, verdict->request);
    VEC_EACH (await, awaits) {
        if (!await->stack_id)
            return false;
        alike += site_of(study->model, await->stack_id) == site &&
                 await->reason == verdict->await->reason;
    }
    return alike == 1;
}

static bool *list_explained(const struct study *study)
{
    bool *explained = mem_zeroed(study->requests.count + 1, sizeof *explained);
    VEC_EACH (harm, study->harms) {
        VEC_EACH (request, harm->hurt)
            explained[*request - study->requests.items] = true;
    }
    return explained;
}

/* Stacks are sampled. Calls that have none join the one line at which the others were, if one. */
static void place_unlabelled(struct verdict *verdicts, size_t count)
{
    int64_t only_key = 0;
    for (size_t i = 0; i < count; i++) {
        if (verdicts[i].cause != WAIT_SLOW_CALL || !verdicts[i].await->stack_id)
            continue;
        if (only_key && only_key != verdicts[i].key)
            return;
        only_key = verdicts[i].key;
    }
    for (size_t i = 0; only_key && i < count; i++) {
        if (verdicts[i].cause == WAIT_SLOW_CALL)
            verdicts[i].key = only_key;
    }
}

void judge_outliers(struct study *study)
{
    if (are_sessions(study))
        return;
    struct usual usual = find_usual(study);
    bool *explained = list_explained(study);
    VEC(struct verdict) verdicts = {0};
    VEC_EACH (request, study->requests) {
        if (request->request.dur_ns < study->outlier_ns ||
            explained[request - study->requests.items])
            continue;
        struct verdict verdict = judge(study, &usual, request);
        if (study->group->kind == REQUESTS_TASKS && !is_single_call(study, &verdict))
            continue;
        if (is_idle_start(study, verdict.await) ||
            (request->begins_idle && verdict.cause == WAIT_REPEATED))
            continue;
        verdict.key = (int64_t)(hash_mix((uint64_t)verdict.key * 16 + verdict.cause) >> 1);
        if (verdict.cause && verdict.lost_ns >= LEAST_LOSS_NS && !is_idleness(study, verdict.await))
            VEC_ADD(verdicts, verdict);
    }
    place_unlabelled(verdicts.items, verdicts.count);
    VEC_SORT(verdicts, key);
    for (size_t first = 0, end; first < verdicts.count; first = end) {
        for (end = first;
             end < verdicts.count && verdicts.items[end].key == verdicts.items[first].key;)
            end++;
        add_harm(study, &usual, verdicts.items + first, verdicts.items + end);
    }
    VEC_RELEASE(verdicts);
    mem_free(explained);
}

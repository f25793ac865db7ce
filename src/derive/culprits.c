/*
 * A ready task sits in the queue of the worker that woke it, until that worker or
 * another runs it. So two workers can explain its wait: the one that ran it, and
 * the one that woke it, if that was stuck in a poll and the task had to be stolen.
 * A long poll on any other worker is a bystander. With `own_queues` the second
 * is the worker that last ran the task, which keeps it until it chooses to hand it on.
 *
 * A cause has to account for half of the wait. A single poll or park that does
 * covers the wait's midpoint, so it is found by one search.
 *
 * Each wait is then charged to the polls that ran during it on the worker to blame.
 * Polls that a wait covers whole are only counted, and settled in one pass at the
 * end: many tasks waiting behind many polls is still linear.
 */
#include "derive/culprits.h"

#include "derive/coverage.h"
#include "text/units.h"

#include <assert.h>

#define SHORTEST_EXPLAINED_NS MILLISECOND
#define STALL_AFTERMATH_NS (10 * MILLISECOND)

enum { STRIDE = 8, RECENT_POLLS = STRIDE * STRIDE, POLLS_A_TOTAL = 4 };

/* The polls of one worker that the sweep through time has passed so far. */
struct poll_history {
    const struct track *track;
    size_t polls_seen;
    int64_t busy_ns;         /* in those */
    int64_t *busy_totals;    /* the same as it was after each POLLS_A_TOTAL of them, from none on */
    int32_t *waiter_changes; /* for each poll: waits that cover it, less the previous poll's */
    int64_t waiters;         /* the sum of those changes so far, as they are settled */
    int64_t recent_ends[2 * RECENT_POLLS]; /* a ring, held twice so that no read wraps around */
};

struct delay {
    int64_t from_ns, to_ns;
};

/* The polls of a track from `first` up to `end`, which is the number seen so far. */
struct poll_range {
    size_t first, end;
};

#define OVERLAP_NS(row, wait) overlap_ns((row)->start_ns, END_NS(row), (wait).from_ns, (wait).to_ns)

static inline struct poll *nth_poll(const struct poll_history *history, size_t position)
{
    return &history->track->polls.polls[history->track->polls.items[position]];
}

static ALWAYS_INLINE size_t count_later(const int64_t *ends, ptrdiff_t step, int64_t ts_ns)
{
    size_t count = 0;
#pragma GCC unroll 8
    for (ptrdiff_t i = 1; i < STRIDE; i++)
        count += ends[-i * step] > ts_ns;
    return count;
}

/*
 * How many of the latest polls end after the time, up to RECENT_POLLS - 1. Two rounds of
 * comparisons that do not wait for each other are quicker than a bisection.
 */
static size_t count_recent_after(const struct poll_history *history, int64_t ts_ns)
{
    const int64_t *ends = history->recent_ends + RECENT_POLLS + history->polls_seen % RECENT_POLLS;
    size_t count = count_later(ends, STRIDE, ts_ns) * STRIDE;
    return MIN(count + count_later(ends - count, 1, ts_ns), history->polls_seen);
}

/* Most waits span only recent polls. For the others, it searches back in doubling steps. */
static struct poll_range polls_during(const struct poll_history *history, struct delay wait)
{
    size_t recent = count_recent_after(history, wait.from_ns);
    size_t low = history->polls_seen - recent;
    if (recent < RECENT_POLLS - 1)
        return (struct poll_range){low, history->polls_seen};
    size_t high = low;
    for (size_t step = 1; low > 0 && END_NS(nth_poll(history, low - 1)) > wait.from_ns; step *= 2) {
        high = low - 1;
        low -= MIN(step, low);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (END_NS(nth_poll(history, middle)) > wait.from_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return (struct poll_range){low, history->polls_seen};
}

static void charge_wait(struct poll_history *history, struct delay wait)
{
    struct poll_range range = polls_during(history, wait);
    if (range.first == range.end)
        return;
    nth_poll(history, range.first)->inflicted_ns +=
        OVERLAP_NS(nth_poll(history, range.first), wait);
    if (range.first + 1 == range.end)
        return;
    nth_poll(history, range.end - 1)->inflicted_ns +=
        OVERLAP_NS(nth_poll(history, range.end - 1), wait);
    history->waiter_changes[range.first + 1]++;
    history->waiter_changes[range.end - 1]--;
}

static int64_t busy_before(const struct poll_history *history, size_t position)
{
    int64_t busy_ns = history->busy_totals[position / POLLS_A_TOTAL];
    for (; position % POLLS_A_TOTAL > 0; position--)
        busy_ns += nth_poll(history, position - 1)->dur_ns;
    return busy_ns;
}

static int64_t time_in_polls(const struct poll_history *history, struct poll_range range,
                             struct delay wait)
{
    if (range.first == range.end)
        return 0;
    int64_t before_wait = MAX(wait.from_ns - nth_poll(history, range.first)->start_ns, 0);
    int64_t after_wait = MAX(END_NS(nth_poll(history, range.end - 1)) - wait.to_ns, 0);
    return history->busy_ns - busy_before(history, range.first) - before_wait - after_wait;
}

static bool is_half(int64_t part_ns, struct delay wait)
{
    return part_ns * 2 >= wait.to_ns - wait.from_ns;
}

static int64_t midpoint(struct delay wait)
{
    return wait.from_ns + (wait.to_ns - wait.from_ns) / 2;
}

static bool blame_long_poll(const struct poll_history *history, struct delay wait,
                            struct delay_cause_row *row)
{
    const struct poll *poll = history ? track_poll_at(history->track, midpoint(wait)) : NULL;
    if (!poll || !is_half(OVERLAP_NS(poll, wait), wait))
        return false;
    row->cause = CAUSE_LONG_POLL;
    row->cause_ns = OVERLAP_NS(poll, wait);
    row->culprit_poll_id = poll->poll_id;
    return true;
}

static void blame_park(const struct poll_history *history, struct delay wait,
                       struct delay_cause_row *row)
{
    const struct park *park = track_park_at(history->track, midpoint(wait));
    int64_t parked_ns = park ? OVERLAP_NS(park, wait) : 0;
    if (!park || !is_half(parked_ns, wait))
        return;
    bool by_kernel = park->sched_wait_ns != NULL_INT && is_half(park->sched_wait_ns, wait);
    row->cause = by_kernel ? CAUSE_KERNEL_WAIT : CAUSE_PARKED;
    row->cause_ns = by_kernel ? MIN(park->sched_wait_ns, parked_ns) : parked_ns;
}

struct culprit_search {
    struct model *model;
    const struct tracks *tracks;
    struct poll_history *histories; /* one for each track */
    size_t next_stall;
    struct map latest_stalls; /* process and runtime to 1 + an index in `stalls` */
    coverage *gc_pauses;      /* for each process: its GC pauses */
};

static struct poll_history *history_of(const struct culprit_search *search, int32_t worker_id)
{
    const struct track *track = track_of(search->tracks, worker_id);
    return track ? &search->histories[track - search->tracks->all.items] : NULL;
}

/* Events that arrive during a stall all wake their tasks when it ends, which makes a backlog. */
static const struct stall *stall_just_before(struct culprit_search *search,
                                             const struct worker *worker, struct delay wait)
{
    VEC_EACH_FROM (stall, search->model->stalls, search->next_stall) {
        if (stall->process_id > worker->process_id ||
            (stall->process_id == worker->process_id && stall->start_ns > wait.to_ns))
            break;
        map_put(&search->latest_stalls, map_pair(stall->process_id, stall->runtime),
                (uint32_t)++search->next_stall);
    }
    uint32_t number =
        map_get(&search->latest_stalls, map_pair(worker->process_id, worker->runtime));
    const struct stall *stall = number ? &search->model->stalls.items[number - 1] : NULL;
    return stall && wait.from_ns <= END_NS(stall) + STALL_AFTERMATH_NS ? stall : NULL;
}

static void blame_backlog_or_park(struct culprit_search *search, const struct poll_history *runner,
                                  struct delay wait, struct delay_cause_row *row)
{
    int64_t busy_ns = time_in_polls(runner, polls_during(runner, wait), wait);
    if (!is_half(busy_ns, wait)) {
        blame_park(runner, wait, row);
        return;
    }
    const struct stall *stall = stall_just_before(search, runner->track->worker, wait);
    row->cause = stall ? CAUSE_AFTER_STALL : CAUSE_BACKLOG;
    row->cause_ns = busy_ns;
    row->culprit_poll_id = stall ? stall->lead_poll_id : 0;
}

/* The workers of one process lie side by side. */
static struct poll_history *first_of_process(const struct culprit_search *search,
                                             struct poll_history *history)
{
    row_id process_id = history->track->worker->process_id;
    while (history > search->histories && history[-1].track->worker->process_id == process_id)
        history--;
    return history;
}

/*
 * A pause lasts until every worker has stopped, so a poll that runs on through one holds
 * up all the others. Like explain_wait(), this returns the history of the worker to blame.
 */
static struct poll_history *blame_pauses(const struct culprit_search *search,
                                         struct poll_history *runner, struct delay wait,
                                         int64_t paused_ns, struct delay_cause_row *row)
{
    row_id process_id = runner->track->worker->process_id;
    const coverage *pauses = &search->gc_pauses[process_id - 1];
    bool paused_midway = coverage_within(pauses, midpoint(wait), midpoint(wait) + 1) > 0;
    const struct poll_history *end = search->histories + search->tracks->all.count;
    for (struct poll_history *holdout = first_of_process(search, runner);
         paused_midway && holdout < end && holdout->track->worker->process_id == process_id;
         holdout++) {
        if (blame_long_poll(holdout, wait, row))
            return holdout;
    }
    row->cause = CAUSE_GC;
    row->cause_ns = paused_ns;
    return runner;
}

/* Returns the history of the worker to blame. */
static struct poll_history *explain_wait(struct culprit_search *search, const struct poll *poll,
                                         struct poll_history *runner, struct delay wait)
{
    struct poll_history *waker = history_of(search, poll->ready_worker_id);
    if (waker && waker->track->worker->runtime != runner->track->worker->runtime)
        waker = NULL; /* a wake from outside goes to the global queue */
    if (waker && model_process(search->model, poll->process_id)->own_queues &&
        is_half(time_in_polls(waker, polls_during(waker, wait), wait), wait))
        runner = waker;
    struct poll_range ahead = polls_during(runner, wait);
    struct delay_cause_row row = {.poll_id = poll->poll_id,
                                  .cause = CAUSE_UNKNOWN,
                                  .cause_ns = NULL_INT,
                                  .polls_ahead = (int32_t)(ahead.end - ahead.first)};
    struct poll_history *blamed = runner;
    if (!blame_long_poll(runner, wait, &row)) {
        int64_t paused_ns =
            coverage_within(&search->gc_pauses[poll->process_id - 1], wait.from_ns, wait.to_ns);
        if (blame_long_poll(waker, wait, &row))
            blamed = waker;
        else if (is_half(paused_ns, wait))
            blamed = blame_pauses(search, runner, wait, paused_ns, &row);
        else
            blame_backlog_or_park(search, runner, wait, &row);
    }
    VEC_ADD(search->model->delay_causes, row);
    return blamed;
}

static struct poll_history new_history(const struct track *track)
{
    size_t polls = track->polls.count;
    return (struct poll_history){
        track, .busy_totals = mem_zeroed(polls / POLLS_A_TOTAL + 1, sizeof(int64_t)),
        .waiter_changes = mem_zeroed(polls, sizeof(int32_t))};
}

static void add_to_history(struct poll_history *history, const struct poll *poll)
{
    assert(nth_poll(history, history->polls_seen) == poll);
    int64_t *end = &history->recent_ends[history->polls_seen++ % RECENT_POLLS];
    end[0] = end[RECENT_POLLS] = END_NS(poll);
    history->busy_ns += poll->dur_ns;
    if (history->polls_seen % POLLS_A_TOTAL == 0)
        history->busy_totals[history->polls_seen / POLLS_A_TOTAL] = history->busy_ns;
}

/* Goes through the polls in the model's order, which is quicker than track by track. */
static void charge_covered_polls(const struct culprit_search *search)
{
    for (size_t i = 0; i < search->tracks->all.count; i++)
        search->histories[i].polls_seen = 0;
    VEC_SCAN (poll, search->model->polls) {
        struct poll_history *history = history_of(search, poll->worker_id);
        history->waiters += history->waiter_changes[history->polls_seen++];
        assert(history->waiters >= 0);
        if (history->waiters > 0)
            poll->inflicted_ns += history->waiters * poll->dur_ns;
    }
}

void find_culprits(struct model *model, const struct tracks *tracks)
{
    struct culprit_search search = {model, tracks,
                                    mem_zeroed(tracks->all.count, sizeof(struct poll_history))};
    search.gc_pauses = pauses_new(model);
    for (size_t i = 0; i < tracks->all.count; i++)
        search.histories[i] = new_history(&tracks->all.items[i]);
    VEC_SCAN (poll, model->polls) {
        struct poll_history *runner = history_of(&search, poll->worker_id);
        if (poll->delay_ns > 0) {
            struct delay wait = {poll->start_ns - poll->delay_ns, poll->start_ns};
            struct poll_history *blamed = poll->delay_ns >= SHORTEST_EXPLAINED_NS
                                              ? explain_wait(&search, poll, runner, wait)
                                              : runner;
            if (poll->inflicted_ns != NULL_INT)
                charge_wait(blamed, wait);
        }
        add_to_history(runner, poll);
    }
    charge_covered_polls(&search);
    for (size_t i = 0; i < tracks->all.count; i++) {
        mem_free(search.histories[i].busy_totals);
        mem_free(search.histories[i].waiter_changes);
    }
    pauses_free(model, search.gc_pauses);
    mem_free(search.histories);
    map_release(&search.latest_stalls);
}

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

#define SHORTEST_EXPLAINED_NS MILLISECOND
#define STALL_AFTERMATH_NS (10 * MILLISECOND)

struct ledger {
    const struct track *track;
    size_t polls_seen;
    int64_t *busy_before;  /* for each poll, and one past the last: the poll time before it */
    int32_t *waiter_steps; /* for each poll: waits that cover it, less those that cover the last */
};

struct wait {
    int64_t from_ns, to_ns;
};

/* The polls of a track from `first` up to `end`. */
struct poll_range {
    size_t first, end;
};

#define OVERLAP_NS(row, wait) overlap_ns((row)->start_ns, END_NS(row), (wait).from_ns, (wait).to_ns)

/* Most waits are behind a few polls, so the search gallops back from the latest. */
static struct poll_range polls_during(const struct ledger *ledger, struct wait wait)
{
    struct poll *const *polls = ledger->track->polls.items;
    size_t low = ledger->polls_seen;
    size_t high = low;
    for (size_t step = 1; low > 0 && END_NS(polls[low - 1]) > wait.from_ns; step *= 2) {
        high = low - 1;
        low -= MIN(step, low);
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (END_NS(polls[middle]) > wait.from_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return (struct poll_range){low, ledger->polls_seen};
}

static void charge(struct ledger *ledger, struct wait wait)
{
    struct poll *const *polls = ledger->track->polls.items;
    struct poll_range range = polls_during(ledger, wait);
    if (range.first == range.end)
        return;
    polls[range.first]->inflicted_ns += OVERLAP_NS(polls[range.first], wait);
    if (range.first + 1 == range.end)
        return;
    polls[range.end - 1]->inflicted_ns += OVERLAP_NS(polls[range.end - 1], wait);
    ledger->waiter_steps[range.first + 1]++;
    ledger->waiter_steps[range.end - 1]--;
}

static int64_t time_in_polls(const struct ledger *ledger, struct poll_range range, struct wait wait)
{
    if (range.first == range.end)
        return 0;
    int64_t before_wait = MAX(wait.from_ns - ledger->track->polls.items[range.first]->start_ns, 0);
    int64_t after_wait = MAX(END_NS(ledger->track->polls.items[range.end - 1]) - wait.to_ns, 0);
    return ledger->busy_before[range.end] - ledger->busy_before[range.first] - before_wait -
           after_wait;
}

static bool is_half(int64_t part_ns, struct wait wait)
{
    return part_ns * 2 >= wait.to_ns - wait.from_ns;
}

static int64_t midpoint(struct wait wait)
{
    return wait.from_ns + (wait.to_ns - wait.from_ns) / 2;
}

static bool blame_long_poll(const struct ledger *ledger, struct wait wait,
                            struct delay_cause_row *row)
{
    const struct poll *poll = ledger ? track_poll_at(ledger->track, midpoint(wait)) : NULL;
    if (!poll || !is_half(OVERLAP_NS(poll, wait), wait))
        return false;
    row->cause = CAUSE_LONG_POLL;
    row->cause_ns = OVERLAP_NS(poll, wait);
    row->culprit_poll_id = poll->poll_id;
    return true;
}

static void blame_park(const struct ledger *ledger, struct wait wait, struct delay_cause_row *row)
{
    const struct park *park = track_park_at(ledger->track, midpoint(wait));
    int64_t parked_ns = park ? OVERLAP_NS(park, wait) : 0;
    if (!park || !is_half(parked_ns, wait))
        return;
    bool by_kernel = park->sched_wait_ns != NULL_INT && is_half(park->sched_wait_ns, wait);
    row->cause = by_kernel ? CAUSE_KERNEL_WAIT : CAUSE_PARKED;
    row->cause_ns = by_kernel ? MIN(park->sched_wait_ns, parked_ns) : parked_ns;
}

struct inquiry {
    struct model *model;
    const struct tracks *tracks;
    struct ledger *ledgers; /* one for each track */
    size_t next_stall;
    struct map latest_stalls; /* process and runtime to 1 + an index in `stalls` */
    coverage *collections;    /* for each process: its GC pauses */
};

static struct ledger *ledger_of(const struct inquiry *inquiry, int32_t worker_id)
{
    const struct track *track = track_of(inquiry->tracks, worker_id);
    return track ? &inquiry->ledgers[track - inquiry->tracks->all.items] : NULL;
}

/* All that came in during a stall is woken at once when it ends. */
static const struct stall *stall_just_before(struct inquiry *inquiry, const struct worker *worker,
                                             struct wait wait)
{
    VEC_EACH_FROM (stall, inquiry->model->stalls, inquiry->next_stall) {
        if (stall->process_id > worker->process_id ||
            (stall->process_id == worker->process_id && stall->start_ns > wait.to_ns))
            break;
        map_put(&inquiry->latest_stalls, map_pair(stall->process_id, stall->runtime),
                (uint32_t)++inquiry->next_stall);
    }
    uint32_t number =
        map_get(&inquiry->latest_stalls, map_pair(worker->process_id, worker->runtime));
    const struct stall *stall = number ? &inquiry->model->stalls.items[number - 1] : NULL;
    return stall && wait.from_ns <= END_NS(stall) + STALL_AFTERMATH_NS ? stall : NULL;
}

static void blame_backlog_or_park(struct inquiry *inquiry, const struct ledger *runner,
                                  struct wait wait, struct delay_cause_row *row)
{
    int64_t busy_ns = time_in_polls(runner, polls_during(runner, wait), wait);
    if (!is_half(busy_ns, wait)) {
        blame_park(runner, wait, row);
        return;
    }
    const struct stall *stall = stall_just_before(inquiry, runner->track->worker, wait);
    row->cause = stall ? CAUSE_AFTER_STALL : CAUSE_BACKLOG;
    row->cause_ns = busy_ns;
    row->culprit_poll_id = stall ? stall->lead_poll_id : 0;
}

/*
 * A pause lasts until every worker has stopped, so a poll that runs on through one holds
 * up all the others. Like explain(), this returns the ledger of the worker to blame.
 */
static struct ledger *blame_pauses(const struct inquiry *inquiry, struct ledger *runner,
                                   struct wait wait, int64_t paused_ns, struct delay_cause_row *row)
{
    row_id process_id = runner->track->worker->process_id;
    const coverage *pauses = &inquiry->collections[process_id - 1];
    bool paused_midway = coverage_within(pauses, midpoint(wait), midpoint(wait) + 1) > 0;
    for (size_t i = 0; paused_midway && i < inquiry->tracks->all.count; i++) {
        struct ledger *holdout = &inquiry->ledgers[i];
        if (holdout->track->worker->process_id == process_id && blame_long_poll(holdout, wait, row))
            return holdout;
    }
    row->cause = CAUSE_GC;
    row->cause_ns = paused_ns;
    return runner;
}

/* Returns the ledger of the worker to blame. */
static struct ledger *explain(struct inquiry *inquiry, const struct poll *poll,
                              struct ledger *runner, struct wait wait)
{
    struct ledger *waker = ledger_of(inquiry, poll->ready_worker_id);
    if (waker && waker->track->worker->runtime != runner->track->worker->runtime)
        waker = NULL; /* a wake from outside goes to the global queue */
    if (waker && model_process(inquiry->model, poll->process_id)->own_queues &&
        is_half(time_in_polls(waker, polls_during(waker, wait), wait), wait))
        runner = waker;
    struct poll_range ahead = polls_during(runner, wait);
    struct delay_cause_row row = {.poll_id = poll->poll_id,
                                  .cause = CAUSE_UNKNOWN,
                                  .cause_ns = NULL_INT,
                                  .polls_ahead = (int32_t)(ahead.end - ahead.first)};
    struct ledger *blamed = runner;
    if (!blame_long_poll(runner, wait, &row)) {
        int64_t paused_ns =
            coverage_within(&inquiry->collections[poll->process_id - 1], wait.from_ns, wait.to_ns);
        if (blame_long_poll(waker, wait, &row))
            blamed = waker;
        else if (is_half(paused_ns, wait))
            blamed = blame_pauses(inquiry, runner, wait, paused_ns, &row);
        else
            blame_backlog_or_park(inquiry, runner, wait, &row);
    }
    VEC_ADD(inquiry->model->delay_causes, row);
    return blamed;
}

static struct ledger open_ledger(const struct track *track)
{
    return (struct ledger){track,
                           .busy_before = mem_zeroed(track->polls.count + 1, sizeof(int64_t)),
                           .waiter_steps = mem_zeroed(track->polls.count, sizeof(int32_t))};
}

static void enter_in_ledger(struct ledger *ledger, const struct poll *poll)
{
    ledger->busy_before[ledger->polls_seen + 1] =
        ledger->busy_before[ledger->polls_seen] + poll->dur_ns;
    ledger->polls_seen++;
}

static void settle_ledger(struct ledger *ledger)
{
    int64_t waiters = 0;
    for (size_t i = 0; i < ledger->track->polls.count; i++) {
        struct poll *poll = ledger->track->polls.items[i];
        waiters += ledger->waiter_steps[i];
        if (waiters > 0)
            poll->inflicted_ns += waiters * poll->dur_ns;
    }
    mem_free(ledger->busy_before);
    mem_free(ledger->waiter_steps);
}

void find_culprits(struct model *model, const struct tracks *tracks)
{
    struct inquiry inquiry = {model, tracks, mem_zeroed(tracks->all.count, sizeof(struct ledger))};
    inquiry.collections = mem_zeroed(model->processes.count, sizeof(coverage));
    VEC_EACH (pause, model->gc_pauses)
        coverage_add(&inquiry.collections[pause->process_id - 1], pause->start_ns, pause->dur_ns);
    for (size_t i = 0; i < tracks->all.count; i++)
        inquiry.ledgers[i] = open_ledger(&tracks->all.items[i]);
    VEC_EACH (poll, model->polls) {
        struct ledger *runner = ledger_of(&inquiry, poll->worker_id);
        if (poll->delay_ns > 0) {
            struct wait wait = {poll->start_ns - poll->delay_ns, poll->start_ns};
            struct ledger *blamed = poll->delay_ns >= SHORTEST_EXPLAINED_NS
                                        ? explain(&inquiry, poll, runner, wait)
                                        : runner;
            if (poll->inflicted_ns != NULL_INT)
                charge(blamed, wait);
        }
        enter_in_ledger(runner, poll);
    }
    for (size_t i = 0; i < tracks->all.count; i++)
        settle_ledger(&inquiry.ledgers[i]);
    for (size_t i = 0; i < model->processes.count; i++)
        VEC_RELEASE(inquiry.collections[i]);
    mem_free(inquiry.collections);
    mem_free(inquiry.ledgers);
    map_release(&inquiry.latest_stalls);
}

/* One sweep through time pairs the polls of all workers and matches them with wakes. */
#include "derive/pair/polls.h"

#include "containers/sort.h"
#include "derive/pair/delays.h"
#include "derive/pair/ids.h"
#include "derive/pair/workers.h"
#include "text/units.h"

enum { POLLS_PER_MILESTONE = 8192 };

/* Where a lane's next poll starts. */
struct lane_cursor {
    const struct mark *mark;
    struct lane *lane;
    const struct timeline *timeline; /* NULL for the lane of no worker */
    size_t polls;
};

struct sweep {
    struct pairing *pairing;
    struct tournament starts;
    struct lane_cursor *cursors; /* by seat */
    struct merge wakes;
    const struct wake *next_wake;
    size_t next_blind_spot;
    bool has_delays, has_queues, keeps_wakes;
};

static const struct mark *find_poll_start(const struct lane *lane, size_t first)
{
    VEC_EACH_FROM (mark, lane->marks, first) {
        if (mark_starts_poll(mark))
            return mark;
    }
    return NULL;
}

void reserve_polls(struct pairing *pairing)
{
    size_t marks = 0;
    VEC_EACH (lane, pairing->capture->lanes)
        marks += lane->marks.count;
    VEC_RESERVE(pairing->model->polls, marks);
    pairing->first_poll = pairing->model->polls.count;
    milestone_init(&pairing->polls_paired, pairing->first_poll);
}

static void start_sweep(struct sweep *sweep)
{
    struct pairing *pairing = sweep->pairing;
    struct capture *capture = pairing->capture;
    sweep->cursors = mem_zeroed(capture->lanes.count, sizeof *sweep->cursors);
    VEC_EACH (lane, capture->lanes) {
        const struct mark *first = find_poll_start(lane, 0);
        if (!first)
            continue;
        uint32_t rank = (uint32_t)(lane->recorded_id - NULL_SMALL);
        sweep->cursors[tournament_enter(&sweep->starts, first->ts_ns, rank)] =
            (struct lane_cursor){first, lane, timeline_of(pairing, lane->recorded_id)};
        if (lane->recorded_id != NULL_SMALL && !pairing->process.polls_inferred)
            capture_note_feature(capture, FEATURE_POLLS);
    }
    if (capture->wakes.count > 0 && !pairing->process.polls_inferred)
        capture_note_feature(capture, FEATURE_WAKES);
    sweep->has_delays =
        capture_has(capture, FEATURE_WAKES) || capture_has(capture, FEATURE_RUNTIME_DELAYS);
    sweep->has_queues = capture_has(capture, FEATURE_LOCAL_QUEUE);
    sweep->keeps_wakes = recording_keeps(pairing->recording, OPTIONAL_WAKES);
    VEC_RESERVE(pairing->model->wakes, sweep->keeps_wakes ? capture->wakes.count : 0);
    sweep->wakes = log_read(&capture->wakes, sizeof(struct wake));
    sweep->next_wake = merge_next(&sweep->wakes);
    VEC_SORT(pairing->blind_spots, start_ns);
}

/* Tasks take turns, so the state of each has left the cache by its next event. */
static inline void prefetch_task(const struct pairing *pairing, int64_t recorded_id)
{
    uint32_t number = id_map_get(&pairing->task_numbers, recorded_id);
    if (number)
        prefetch(&pairing->tasks.items[number - 1], 0, sizeof(struct task_state));
}

static void advance_lane(struct sweep *sweep, struct lane_cursor *at)
{
    enum { FORGET_EVERY = 1 << 14 };
    size_t done = (size_t)(at->mark - at->lane->marks.items) + 1;
    if (++at->polls % FORGET_EVERY == 0)
        vec_discard_front(&at->lane->marks.any, done, sizeof(struct mark));
    __builtin_prefetch((const char *)at->mark + PREFETCH_BYTES);
    at->mark = find_poll_start(at->lane, done);
    if (!at->mark) {
        tournament_remove_winner(&sweep->starts);
        return;
    }
    prefetch_task(sweep->pairing, at->mark->task_id);
    tournament_change_winner(&sweep->starts, at->mark->ts_ns);
}

/* Also gives the wakes their final ids. */
static void take_wakes_until(struct sweep *sweep, int64_t ts_ns)
{
    struct pairing *pairing = sweep->pairing;
    for (const struct wake *raw; (raw = sweep->next_wake) && raw->ts_ns <= ts_ns;) {
        struct wake wake = {.ts_ns = raw->ts_ns,
                            .task_id = NULL_INT,
                            .waker_task_id = is_foreign_waker(&pairing->process, raw->waker_task_id)
                                                 ? raw->waker_task_id
                                                 : shifted_task(pairing, raw->waker_task_id),
                            .process_id = pairing->process.process_id,
                            .waker_worker_id = shifted_worker(pairing, raw->waker_worker_id)};
        struct task_state *state = task_state_of(pairing, raw->task_id);
        if (state) {
            wake.task_id = state->task.task_id;
            delay_note_wake(state, &wake);
        }
        if (sweep->keeps_wakes)
            VEC_ADD(pairing->model->wakes, wake);
        sweep->next_wake = merge_next(&sweep->wakes);
    }
}

static void take_blind_spots_before(struct sweep *sweep, int64_t ts_ns)
{
    struct pairing *pairing = sweep->pairing;
    VEC_EACH_FROM (spot, pairing->blind_spots, sweep->next_blind_spot) {
        if (spot->start_ns >= ts_ns)
            return;
        sweep->next_blind_spot++;
        struct runtime_state *runtime = &pairing->runtimes.items[spot->runtime];
        runtime->complete_since_ns = MAX(runtime->complete_since_ns, spot->end_ns);
    }
}

static void note_unfinished(struct sweep *sweep, const struct lane_cursor *at,
                            const struct poll *poll)
{
    int64_t remaining_ns = sweep->pairing->process.end_ns - poll->start_ns;
    sweep->pairing->unfinished_polls++;
    if (at->mark == VEC_LAST(at->lane->marks) && remaining_ns >= SECOND)
        VEC_PUSH(sweep->pairing->model->open_polls, .process_id = poll->process_id,
                 .worker_id = poll->worker_id, .task_id = poll->task_id,
                 .spawn_loc = poll->spawn_loc, .start_ns = poll->start_ns, .dur_ns = remaining_ns);
}

static int64_t duration_of(const struct lane_cursor *at, const struct mark *end)
{
    if (at->timeline && at->mark->kind == MARK_WHOLE_POLL)
        return at->mark->whole.dur_ns;
    return end ? end->ts_ns - at->mark->ts_ns : NULL_INT;
}

static void take_poll(struct sweep *sweep, const struct lane_cursor *at)
{
    struct pairing *pairing = sweep->pairing;
    const struct mark *start = at->mark;
    const struct mark *next =
        at->timeline && start->kind == MARK_POLL_START ? mark_after(at->lane, start) : NULL;
    const struct mark *end = next && next->kind == MARK_POLL_END ? next : NULL;
    struct task_state *state = task_state_of(pairing, start->task_id);
    /*
     * The row is built in place with every field named. Otherwise the compiler clears it first,
     * which doubles the cost.
     */
    struct poll *poll = &pairing->model->polls.items[pairing->model->polls.count];
    PREFETCH_PAST(poll);
    *poll = (struct poll){
        .poll_id = (row_id)pairing->model->polls.count + 1,
        .process_id = pairing->process.process_id,
        .worker_id = at->timeline ? at->timeline->worker.worker_id : NULL_SMALL,
        .task_id = state ? state->task.task_id : NULL_INT,
        .spawn_loc = start->spawn_loc,
        .start_ns = start->ts_ns,
        .dur_ns = duration_of(at, end),
        .stop_reason = end ? end->stop_reason : 0,
        .local_queue = (int16_t)(sweep->has_queues ? start->local_queue : NULL_SMALL),
        .delay_ns = mark_delay_ns(start),
        .waker_task_id = NULL_INT,
        .ready_worker_id = NULL_SMALL,
        .inflicted_ns = sweep->has_delays ? 0 : NULL_INT,
        .ready_by = 0,
        .unmeasured = 0,
        .why = 0,
        .is_echo = false,
    };
    if (state && !state->task.spawn_loc)
        state->task.spawn_loc = start->spawn_loc;
    delay_measure(pairing, state,
                  &pairing->runtimes.items[at->timeline ? at->timeline->runtime : 0], poll);
    if (state && pairing->process.preemptive)
        state->stayed_ready = end && end->stays_ready;
    if (state && pairing->process.own_queues)
        state->home_worker = poll->worker_id;
    if (!at->timeline)
        pairing->workerless_polls++;
    else if (poll->dur_ns == NULL_INT)
        note_unfinished(sweep, at, poll);
    else
        pairing->model->polls.count++;
}

static void finish_sweep(struct sweep *sweep)
{
    struct capture *capture = sweep->pairing->capture;
    take_wakes_until(sweep, INT64_MAX);
    VEC_EACH (lane, capture->lanes)
        VEC_RELEASE(lane->marks);
    merge_release(&sweep->wakes);
    tournament_release(&sweep->starts);
    mem_free(sweep->cursors);
}

void pair_polls(struct pairing *pairing)
{
    struct sweep sweep = {.pairing = pairing};
    start_sweep(&sweep);
    for (size_t starts = 1; sweep.starts.entrants > 0; starts++) {
        struct lane_cursor *first = &sweep.cursors[entrant_seat(tournament_winner(&sweep.starts))];
        take_wakes_until(&sweep, first->mark->ts_ns);
        take_blind_spots_before(&sweep, first->mark->ts_ns);
        take_poll(&sweep, first);
        advance_lane(&sweep, first);
        if (starts % POLLS_PER_MILESTONE == 0)
            milestone_reach(&pairing->polls_paired, pairing->model->polls.count, false);
    }
    milestone_reach(&pairing->polls_paired, pairing->model->polls.count, true);
    finish_sweep(&sweep);
}

void note_unpaired_polls(struct pairing *pairing)
{
    if (pairing->unfinished_polls > 0)
        capture_add_problem(pairing->capture, "unfinished_poll", pairing->unfinished_polls,
                            NULL_INT,
                            "polls that have no end in the trace are left out of the figures");
    if (pairing->workerless_polls > 0)
        capture_add_problem(pairing->capture, "no_worker", pairing->workerless_polls, NULL_INT,
                            "polls that ran on no worker are left out of the figures");
}

/* One sweep through time pairs the polls of all workers and matches them with wakes. */
#include "base/sort.h"
#include "base/units.h"
#include "derive/pair/pairing.h"

/* Where a lane's next poll starts. */
struct lane_cursor {
    const struct mark *mark;
    const struct lane *lane;
    const struct timeline *timeline; /* NULL for the lane of no worker */
};

struct sweep {
    struct pairing *pairing;
    VEC(struct lane_cursor) heap; /* the earliest start is first */
    size_t next_wake, next_blind_spot;
    int64_t unfinished, workerless;
    bool has_delays;
};

static bool comes_before(const struct lane_cursor *a, const struct lane_cursor *b)
{
    if (a->mark->ts_ns != b->mark->ts_ns)
        return a->mark->ts_ns < b->mark->ts_ns;
    return a->lane->recorded_id < b->lane->recorded_id;
}

static void sift_down(struct sweep *sweep, size_t at)
{
    struct lane_cursor *heap = sweep->heap.items;
    for (size_t child; (child = 2 * at + 1) < sweep->heap.count; at = child) {
        if (child + 1 < sweep->heap.count && comes_before(&heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(&heap[child], &heap[at]))
            return;
        struct lane_cursor parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static const struct mark *find_poll_start(const struct lane *lane, size_t first)
{
    VEC_EACH_FROM (mark, lane->marks, first) {
        if (mark->kind == MARK_POLL_START)
            return mark;
    }
    return NULL;
}

static void start_sweep(struct sweep *sweep)
{
    struct pairing *pairing = sweep->pairing;
    size_t marks = 0;
    VEC_EACH (lane, pairing->capture->lanes) {
        const struct mark *first = find_poll_start(lane, 0);
        if (first)
            VEC_PUSH(sweep->heap, first, lane, timeline_of(pairing, lane->recorded_id));
        marks += lane->marks.count;
    }
    for (size_t i = sweep->heap.count; i-- > 0;)
        sift_down(sweep, i);
    VEC_RESERVE(pairing->model->polls, marks / 2);
    VEC_SORT(pairing->capture->wakes, ts_ns);
    VEC_SORT(pairing->blind_spots, start_ns);
}

static void advance_first_lane(struct sweep *sweep)
{
    struct lane_cursor *first = &sweep->heap.items[0];
    first->mark =
        find_poll_start(first->lane, (size_t)(first->mark - first->lane->marks.items) + 1);
    if (!first->mark)
        *first = sweep->heap.items[--sweep->heap.count];
    sift_down(sweep, 0);
}

/* Also gives the wakes their final ids. */
static void take_wakes_until(struct sweep *sweep, int64_t ts_ns)
{
    struct pairing *pairing = sweep->pairing;
    VEC_EACH_FROM (wake, pairing->capture->wakes, sweep->next_wake) {
        if (wake->ts_ns > ts_ns)
            return;
        sweep->next_wake++;
        wake->process_id = pairing->process.process_id;
        wake->waker_worker_id = shifted_worker(pairing, wake->waker_worker_id);
        wake->waker_task_id = shifted_task(pairing, wake->waker_task_id);
        struct task_state *state = task_state_of(pairing, wake->task_id);
        if (state) {
            wake->task_id = state->task.task_id;
            delay_note_wake(state, wake);
        }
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
    sweep->unfinished++;
    if (at->mark == VEC_LAST(at->lane->marks) && remaining_ns >= SECOND)
        VEC_PUSH(sweep->pairing->model->open_polls, .process_id = poll->process_id,
                 .worker_id = poll->worker_id, .task_id = poll->task_id,
                 .spawn_loc = poll->spawn_loc, .start_ns = poll->start_ns, .dur_ns = remaining_ns);
}

static void take_poll(struct sweep *sweep, const struct lane_cursor *at)
{
    struct pairing *pairing = sweep->pairing;
    const struct mark *start = at->mark;
    const struct mark *next = at->timeline ? mark_after(at->lane, start) : NULL;
    const struct mark *end = next && next->kind == MARK_POLL_END ? next : NULL;
    struct task_state *state = task_state_of(pairing, start->task_id);
    bool has_queue = capture_has(pairing->capture, FEATURE_LOCAL_QUEUE);
    struct poll poll = {
        .poll_id = (row_id)pairing->model->polls.count + 1,
        .process_id = pairing->process.process_id,
        .worker_id = at->timeline ? at->timeline->worker.worker_id : NULL_SMALL,
        .task_id = state ? state->task.task_id : NULL_INT,
        .spawn_loc = start->spawn_loc,
        .start_ns = start->ts_ns,
        .dur_ns = end ? end->ts_ns - start->ts_ns : NULL_INT,
        .stop_reason = end ? end->stop_reason : 0,
        .local_queue = has_queue ? start->local_queue : NULL_SMALL,
        .delay_ns = start->delay_ns,
        .waker_task_id = NULL_INT,
        .ready_worker_id = NULL_SMALL,
        .inflicted_ns = sweep->has_delays ? 0 : NULL_INT,
    };
    if (state && !state->task.spawn_loc)
        state->task.spawn_loc = start->spawn_loc;
    delay_measure(state, &pairing->runtimes.items[at->timeline ? at->timeline->runtime : 0], &poll);
    if (state && pairing->process.preemptive) {
        state->stayed_ready = end && end->stays_ready;
        state->home_worker = poll.worker_id;
    }
    if (!at->timeline)
        sweep->workerless++;
    else if (poll.dur_ns == NULL_INT)
        note_unfinished(sweep, at, &poll);
    else
        VEC_ADD(pairing->model->polls, poll);
    if (at->timeline)
        capture_note_feature(pairing->capture, FEATURE_POLLS);
}

static void finish_sweep(struct sweep *sweep)
{
    struct capture *capture = sweep->pairing->capture;
    take_wakes_until(sweep, INT64_MAX);
    if (capture->wakes.count > 0)
        capture_note_feature(capture, FEATURE_WAKES);
    VEC_ABSORB(sweep->pairing->model->wakes, capture->wakes);
    if (sweep->unfinished > 0)
        capture_add_problem(capture, "unfinished_poll", sweep->unfinished, NULL_INT,
                            "polls that have no end in the trace are left out of the figures");
    if (sweep->workerless > 0)
        capture_add_problem(capture, "no_worker", sweep->workerless, NULL_INT,
                            "polls that ran on no worker are left out of the figures");
    VEC_EACH (lane, capture->lanes)
        VEC_RELEASE(lane->marks);
    VEC_RELEASE(sweep->heap);
}

void pair_polls(struct pairing *pairing)
{
    struct sweep sweep = {.pairing = pairing};
    sweep.has_delays = pairing->capture->wakes.count > 0 ||
                       capture_has(pairing->capture, FEATURE_WAKES) ||
                       capture_has(pairing->capture, FEATURE_RUNTIME_DELAYS);
    for (start_sweep(&sweep); sweep.heap.count > 0; advance_first_lane(&sweep)) {
        const struct lane_cursor *first = &sweep.heap.items[0];
        take_wakes_until(&sweep, first->mark->ts_ns);
        take_blind_spots_before(&sweep, first->mark->ts_ns);
        take_poll(&sweep, first);
    }
    finish_sweep(&sweep);
}

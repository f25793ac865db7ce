/*
 * A worker that ends parked stays so until the process ends, unless the input is cut. One that
 * begins by unparking was parked from the start, unless a sample shows its thread earlier.
 */
#include "derive/pair/workers.h"

#include "containers/sort.h"
#include "derive/pair/ids.h"
#include "text/units.h"

struct timeline *timeline_of(const struct pairing *pairing, int32_t recorded_id)
{
    uint32_t number = map_get(&pairing->timeline_numbers, (uint32_t)recorded_id);
    return number ? &pairing->timelines.items[number - 1] : NULL;
}

size_t runtime_of(struct pairing *pairing, int32_t recorded_id)
{
    if (!map_get(&pairing->runtime_of_worker, (uint32_t)recorded_id)) {
        map_put(&pairing->runtime_of_worker, (uint32_t)recorded_id, 1);
        pairing->runtimes.items[0].workers++;
    }
    return map_get(&pairing->runtime_of_worker, (uint32_t)recorded_id) - 1;
}

static void list_runtimes(struct pairing *pairing)
{
    struct map numbers = {0};
    VEC_PUSH(pairing->runtimes, .complete_since_ns = NULL_INT);
    map_put(&numbers, 0, 1);
    VEC_EACH (member, pairing->capture->members) {
        if (!map_get(&numbers, member->runtime)) {
            VEC_PUSH(pairing->runtimes, .name = member->runtime, .complete_since_ns = NULL_INT);
            map_put(&numbers, member->runtime, (uint32_t)pairing->runtimes.count);
        }
        if (map_get(&pairing->runtime_of_worker, (uint32_t)member->recorded_id))
            continue; /* each segment repeats the metadata */
        uint32_t number = map_get(&numbers, member->runtime);
        map_put(&pairing->runtime_of_worker, (uint32_t)member->recorded_id, number);
        pairing->runtimes.items[number - 1].workers++;
    }
    map_release(&numbers);
}

static void add_timeline(struct pairing *pairing, const struct lane *lane)
{
    size_t runtime = runtime_of(pairing, lane->recorded_id);
    pairing->runtimes.items[runtime].workers_seen++;
    struct worker worker = {
        .worker_id = shifted_worker(pairing, lane->recorded_id),
        .recorded_id = lane->recorded_id,
        .process_id = pairing->process.process_id,
        .runtime = pairing->runtimes.items[runtime].name,
        .first_ns = lane->marks.items[0].ts_ns,
        .last_ns = mark_end_ns(VEC_LAST(lane->marks)),
    };
    VEC_PUSH(pairing->timelines, lane, worker, runtime, .first_sample_ns = INT64_MAX);
    map_put(&pairing->timeline_numbers, (uint32_t)lane->recorded_id,
            (uint32_t)pairing->timelines.count);
}

void list_workers(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    list_runtimes(pairing);
    keyed_vec by_id = {0};
    VEC_EACH (lane, capture->lanes) {
        if (lane->recorded_id != NULL_SMALL && lane->marks.count > 0)
            VEC_PUSH(by_id, lane->recorded_id, (uint64_t)(lane - capture->lanes.items));
    }
    sort_keyed(by_id.items, by_id.count);
    VEC_EACH (entry, by_id)
        add_timeline(pairing, &capture->lanes.items[entry->value]);
    VEC_RELEASE(by_id);
}

static void add_park(struct pairing *pairing, const struct worker *worker, int64_t start_ns,
                     int64_t end_ns, int64_t sched_wait_ns)
{
    VEC_PUSH(pairing->model->parks, .process_id = worker->process_id,
             .worker_id = worker->worker_id, .start_ns = start_ns, .dur_ns = end_ns - start_ns,
             .sched_wait_ns = sched_wait_ns);
    if (sched_wait_ns != NULL_INT)
        capture_note_feature(pairing->capture, FEATURE_KERNEL_WAIT);
}

static void add_active(struct pairing *pairing, const struct worker *worker,
                       const struct mark *unpark, const struct mark *park)
{
    bool has_cpu_time = capture_has(pairing->capture, FEATURE_CPU_TIME) &&
                        unpark->cpu_time_ns != NULL_INT && park->cpu_time_ns >= unpark->cpu_time_ns;
    VEC_PUSH(pairing->model->actives, .process_id = worker->process_id,
             .worker_id = worker->worker_id, .start_ns = unpark->ts_ns,
             .dur_ns = park->ts_ns - unpark->ts_ns,
             .cpu_ns = has_cpu_time ? park->cpu_time_ns - unpark->cpu_time_ns : NULL_INT);
}

static void add_loss(struct pairing *pairing, size_t runtime, int64_t start_ns, int64_t end_ns)
{
    VEC_PUSH(pairing->blind_spots, start_ns, end_ns, runtime);
    VEC_PUSH(pairing->capture->losses, start_ns, end_ns);
}

static void add_gap(struct pairing *pairing, const struct timeline *timeline, int64_t start_ns,
                    int64_t end_ns)
{
    VEC_PUSH(pairing->model->gaps, .process_id = timeline->worker.process_id,
             .worker_id = timeline->worker.worker_id, .start_ns = start_ns,
             .dur_ns = end_ns - start_ns);
    add_loss(pairing, timeline->runtime, start_ns, end_ns);
}

static void pair_marks(struct pairing *pairing, const struct timeline *timeline)
{
    const struct lane *lane = timeline->lane;
    const struct mark *park = NULL;
    const struct mark *unpark = NULL;
    VEC_SCAN (mark, lane->marks) {
        if (mark->kind == MARK_PARK) {
            /* block_in_place hands the worker to another thread, whose CPU clock is its own. */
            if (unpark && unpark->tid == mark->tid)
                add_active(pairing, &timeline->worker, unpark, mark);
            park = mark;
            unpark = NULL;
        } else if (mark->kind == MARK_UNPARK) {
            if (park)
                add_park(pairing, &timeline->worker, park->ts_ns, mark->ts_ns, mark->sched_wait_ns);
            park = NULL;
            unpark = mark;
        } else if (mark_starts_poll(mark)) {
            park = NULL;
        }
        if (mark != VEC_LAST(lane->marks) && !mark_after(lane, mark)) {
            add_gap(pairing, timeline, mark_end_ns(mark), mark[1].ts_ns);
            park = unpark = NULL;
        }
    }
}

static void pair_first_mark(struct pairing *pairing, struct timeline *timeline)
{
    const struct mark *first = timeline->lane->marks.items;
    int64_t start_ns = pairing->process.start_ns;
    if (first->piece != 0)
        add_loss(pairing, timeline->runtime, NULL_INT, first->ts_ns);
    if (first->kind != MARK_UNPARK || first->piece != 0 || timeline->first_sample_ns < first->ts_ns)
        return;
    timeline->worker.first_ns = start_ns;
    if (first->ts_ns > start_ns || first->sched_wait_ns != NULL_INT)
        add_park(pairing, &timeline->worker, start_ns, first->ts_ns, first->sched_wait_ns);
}

static void pair_last_mark(struct pairing *pairing, struct timeline *timeline, size_t losses)
{
    const struct mark *last = VEC_LAST(timeline->lane->marks);
    int64_t end_ns = pairing->process.end_ns;
    if (last->piece != timeline->lane->piece || timeline->lane->losses != losses) {
        add_loss(pairing, timeline->runtime, mark_end_ns(last), INT64_MAX);
    } else if (last->kind == MARK_PARK && end_ns > last->ts_ns) {
        timeline->worker.last_ns = end_ns;
        add_park(pairing, &timeline->worker, last->ts_ns, end_ns, NULL_INT);
    }
}

/*
 * Tasks may be spawned before their runtime runs. If the recording opens with a spawn, and that
 * task's poll opens the events of the runtime's only worker, no earlier poll is missing.
 */
static bool starts_with_first_task(struct pairing *pairing, const struct timeline *timeline)
{
    const struct mark *first = timeline->lane->marks.items;
    const struct task_state *state =
        mark_starts_poll(first) ? task_state_of(pairing, first->task_id) : NULL;
    return state && state->task.spawn_ns == pairing->process.start_ns &&
           pairing->runtimes.items[timeline->runtime].workers == 1;
}

/*
 * If the trace accounts for all the CPU time of the worker's thread, no earlier events of it can be
 * missing.
 */
static bool is_new_worker(const struct pairing *pairing, const struct timeline *timeline)
{
    int64_t first_ns = timeline->worker.first_ns;
    if (timeline->lane->begins_with_worker)
        return true;
    if (pairing->process.parks_inferred)
        return true; /* the first of them starts as the worker does */
    if (first_ns - pairing->process.start_ns < SECOND)
        return false;
    VEC_EACH (mark, timeline->lane->marks) {
        if (mark_is_park_or_unpark(mark))
            return mark->cpu_time_ns != NULL_INT &&
                   mark->cpu_time_ns < mark->ts_ns - first_ns + 10 * MILLISECOND;
    }
    return false;
}

void note_late_workers(struct pairing *pairing)
{
    VEC_EACH (timeline, pairing->timelines) {
        if (!is_new_worker(pairing, timeline) && !starts_with_first_task(pairing, timeline))
            VEC_PUSH(pairing->blind_spots, NULL_INT, timeline->worker.first_ns, timeline->runtime);
    }
}

static bool ever_parks(const struct lane *lane)
{
    VEC_EACH (mark, lane->marks) {
        if (mark_is_park_or_unpark(mark))
            return true;
    }
    return false;
}

static void merge_losses(struct pairing *pairing)
{
    int64_t covered_ns = pairing->process.start_ns;
    VEC_SORT(pairing->capture->losses, start_ns);
    VEC_EACH (loss, pairing->capture->losses) {
        int64_t start_ns = MAX(loss->start_ns, covered_ns);
        int64_t end_ns = MIN(MAX(loss->end_ns, loss->start_ns + 1), pairing->process.end_ns);
        if (end_ns > start_ns) {
            coverage_add(&pairing->lost, start_ns, end_ns - start_ns);
            covered_ns = end_ns;
        }
    }
}

void pair_parks(struct pairing *pairing)
{
    size_t losses = pairing->capture->losses.count; /* the input's, before the workers' join them */
    VEC_EACH (timeline, pairing->timelines) {
        pair_first_mark(pairing, timeline);
        pair_marks(pairing, timeline);
        pair_last_mark(pairing, timeline, losses);
        if (ever_parks(timeline->lane))
            capture_note_feature(pairing->capture, FEATURE_PARKS);
        VEC_ADD(pairing->model->workers, timeline->worker);
    }
    VEC_EACH (runtime, pairing->runtimes) {
        if (runtime->workers > 0)
            VEC_PUSH(pairing->model->runtimes, .process_id = pairing->process.process_id,
                     .runtime = runtime->name, .workers = runtime->workers);
        if (losses > 0 && runtime->workers_seen < runtime->workers)
            add_loss(pairing, (size_t)(runtime - pairing->runtimes.items), NULL_INT, INT64_MAX);
    }
    merge_losses(pairing);
}

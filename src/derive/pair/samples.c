/*
 * A worker is not a thread: block_in_place hands it to a new one. Parks and unparks
 * name the thread, so they divide a worker's life into assignments. Between two of them
 * it is not known who had the worker, and samples get none.
 */
#include "derive/pair/samples.h"

#include "containers/sort.h"
#include "derive/pair/ids.h"
#include "derive/pair/stacks.h"
#include "derive/pair/workers.h"

/* A time for which one thread ran one worker. */
struct assignment {
    int64_t thread_id;
    int64_t first_ns, last_ns; /* the thread's first and last mark on this worker */
    int32_t worker;
    bool is_first, is_last; /* the first has no start, and the last has no end */
};

struct thread_cursor {
    /* The latest that has begun, or else the first. NULL if the thread has none. */
    const struct assignment *assignment;
    uint32_t claimed_worker; /* 1 + the worker that the thread's samples name themselves */
};

struct attribution {
    VEC(struct assignment) assignments; /* by thread, then time */
    VEC(struct thread_cursor) threads;
    row_id first_thread_id;
};

static void list_assignments(struct pairing *pairing, struct attribution *attribution,
                             const struct lane *lane)
{
    uint32_t tid = 0;
    VEC_SCAN (mark, lane->marks) {
        if (!mark_is_park_or_unpark(mark) || !mark->tid)
            continue;
        if (mark->tid != tid)
            VEC_PUSH(attribution->assignments, thread_of(pairing, mark->tid), mark->ts_ns,
                     .worker = lane->recorded_id, .is_first = !tid);
        VEC_LAST(attribution->assignments)->last_ns = mark->ts_ns;
        tid = mark->tid;
    }
    if (tid)
        VEC_LAST(attribution->assignments)->is_last = true;
}

static struct thread_cursor *cursor_of(struct attribution *attribution, row_id thread_id)
{
    size_t index = thread_id - attribution->first_thread_id;
    VEC_EXTEND(attribution->threads, index + 1);
    return &attribution->threads.items[index];
}

static void prepare(struct pairing *pairing, struct attribution *attribution)
{
    attribution->first_thread_id = (row_id)pairing->model->threads.count + 1;
    VEC_EACH (timeline, pairing->timelines)
        list_assignments(pairing, attribution, timeline->lane);
    VEC_SORT(attribution->assignments, first_ns);
    VEC_SORT(attribution->assignments, thread_id);
    for (size_t i = attribution->assignments.count; i-- > 0;) {
        const struct assignment *assignment = &attribution->assignments.items[i];
        cursor_of(attribution, (row_id)assignment->thread_id)->assignment = assignment;
    }
    VEC_EACH (sample, pairing->capture->samples) {
        row_id thread_id = thread_of(pairing, sample->tid);
        struct thread_cursor *cursor = thread_id ? cursor_of(attribution, thread_id) : NULL;
        if (cursor && !cursor->claimed_worker)
            cursor->claimed_worker = (uint32_t)(sample->worker_id + 1);
    }
}

static const struct assignment *next_assignment(const struct attribution *attribution,
                                                const struct assignment *assignment)
{
    bool has_next = assignment != VEC_LAST(attribution->assignments) &&
                    assignment[1].thread_id == assignment->thread_id;
    return has_next ? &assignment[1] : NULL;
}

static int32_t worker_by_assignment(const struct attribution *attribution,
                                    struct thread_cursor *cursor, int64_t ts_ns)
{
    const struct assignment *next;
    while ((next = next_assignment(attribution, cursor->assignment)) && next->first_ns <= ts_ns)
        cursor->assignment = next;
    const struct assignment *assignment = cursor->assignment;
    if (ts_ns < assignment->first_ns)
        return assignment->is_first ? assignment->worker : NULL_SMALL;
    if (ts_ns <= assignment->last_ns || assignment->is_last)
        return assignment->worker;
    return next && next->is_first ? next->worker : NULL_SMALL;
}

static int32_t worker_of_sample(struct attribution *attribution, row_id thread_id,
                                const struct raw_sample *sample)
{
    if (!thread_id)
        return sample->worker_id;
    struct thread_cursor *cursor = cursor_of(attribution, thread_id);
    if (cursor->assignment)
        return worker_by_assignment(attribution, cursor, sample->ts_ns);
    if (sample->worker_id != NULL_SMALL)
        cursor->claimed_worker = (uint32_t)sample->worker_id + 1;
    return (int32_t)cursor->claimed_worker - 1;
}

static void note_sampled_worker(struct pairing *pairing, int32_t worker, int64_t ts_ns)
{
    struct timeline *timeline = timeline_of(pairing, worker);
    if (timeline)
        timeline->first_sample_ns = MIN(timeline->first_sample_ns, ts_ns);
    else /* It ran, yet has no events: all its polls are lost. */
        pairing->runtimes.items[runtime_of(pairing, worker)].complete_since_ns = INT64_MAX;
}

static void add_sample(struct pairing *pairing, struct attribution *attribution,
                       const struct raw_sample *raw)
{
    struct model *model = pairing->model;
    row_id thread_id = thread_of(pairing, raw->tid);
    int32_t worker = worker_of_sample(attribution, thread_id, raw);
    if (worker != NULL_SMALL)
        note_sampled_worker(pairing, worker, raw->ts_ns);
    if (thread_id && raw->thread_name)
        model->threads.items[thread_id - 1].name = raw->thread_name;
    VEC_PUSH(model->samples, .sample_id = (row_id)model->samples.count + 1,
             .process_id = pairing->process.process_id, .ts_ns = raw->ts_ns, .source = raw->source,
             .event = raw->event, .thread_id = thread_id,
             .worker_id = shifted_worker(pairing, worker), .task_id = raw->task_id,
             .stack_id = raw->chain_id, .weight = raw->weight, .off_cpu_ns = NULL_INT,
             .preempted = NULL_SMALL, .thread_state = raw->thread_state);
    if (raw->source == SOURCE_CPU)
        capture_note_feature(pairing->capture, FEATURE_CPU_SAMPLES);
    else if (raw->source == SOURCE_SCHED)
        capture_note_feature(pairing->capture, FEATURE_SCHED_SAMPLES);
    else if (raw->source == SOURCE_TASK_DUMP)
        capture_note_feature(pairing->capture, FEATURE_TASK_DUMPS);
    else if (raw->source == SOURCE_WALL)
        capture_note_feature(pairing->capture, FEATURE_WALL_SAMPLES);
}

void add_samples(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    struct attribution attribution = {0};
    VEC_SORT(capture->samples, ts_ns);
    prepare(pairing, &attribution);
    pairing->first_sample = pairing->model->samples.count;
    VEC_RESERVE(pairing->model->samples, capture->samples.count);
    VEC_EACH (raw, capture->samples)
        add_sample(pairing, &attribution, raw);
    VEC_RELEASE(capture->samples);
    VEC_RELEASE(attribution.assignments);
    VEC_RELEASE(attribution.threads);
}

void note_sampled_tasks(struct pairing *pairing)
{
    VEC_EACH_FROM (sample, pairing->model->samples, pairing->first_sample)
        sample->task_id = shifted_task(pairing, sample->task_id);
}

void add_sample_stacks(struct pairing *pairing)
{
    VEC_EACH_FROM (sample, pairing->model->samples, pairing->first_sample)
        sample->stack_id = stack_of(pairing, sample->stack_id);
}

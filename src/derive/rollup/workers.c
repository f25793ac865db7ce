#include "derive/coverage.h"
#include "derive/rollup/rollup.h"
#include "text/units.h"

#define BUSIEST_WINDOW_NS (100 * MILLISECOND)

/* A worker's time, clipped to the selected window. */
struct worker_time {
    int64_t from_ns, to_ns;
    coverage parks, gaps;
};

static int64_t observed_within(const struct worker_time *time, int64_t from_ns, int64_t to_ns)
{
    from_ns = MAX(from_ns, time->from_ns);
    to_ns = MIN(to_ns, time->to_ns);
    return MAX(to_ns - from_ns, 0) - coverage_within(&time->gaps, from_ns, to_ns);
}

static int64_t parked_within(const struct worker_time *time, int64_t from_ns, int64_t to_ns)
{
    return coverage_within(&time->parks, MAX(from_ns, time->from_ns), MIN(to_ns, time->to_ns));
}

/* One edge of a window that slides over a worker's time. */
struct edge {
    size_t parks_begun, gaps_begun;
};

static int64_t idle_until(const struct worker_time *time, struct edge *edge, int64_t ts_ns)
{
    return coverage_slide(&time->parks, &edge->parks_begun, ts_ns) +
           coverage_slide(&time->gaps, &edge->gaps_begun, ts_ns);
}

static void try_window(const struct worker_time *time, struct edge edges[2], int64_t start_ns,
                       struct worker_stat *stat)
{
    start_ns = MAX(MIN(start_ns, time->to_ns - BUSIEST_WINDOW_NS), time->from_ns);
    int64_t busy_ns = BUSIEST_WINDOW_NS + idle_until(time, &edges[0], start_ns) -
                      idle_until(time, &edges[1], start_ns + BUSIEST_WINDOW_NS);
    if (busy_ns > stat->busiest_ns) {
        stat->busiest_ns = busy_ns;
        stat->busiest_start_ns = start_ns;
    }
}

/*
 * Only windows that start where idleness ends are tried: any other can be slid there without
 * getting less busy.
 */
static void find_busiest_window(const struct worker_time *time, struct worker_stat *stat)
{
    if (time->to_ns - time->from_ns < BUSIEST_WINDOW_NS)
        return;
    struct edge edges[2] = {0};
    try_window(time, edges, time->from_ns, stat);
    VEC_EACH (park, time->parks)
        try_window(time, edges, park->end_ns, stat);
    VEC_EACH (gap, time->gaps)
        try_window(time, edges, gap->end_ns, stat);
}

static void add_load(struct model *model, const struct process *process,
                     const struct worker *worker, const struct worker_time *time)
{
    for (int bucket = 0; bucket < LOAD_BUCKETS; bucket++) {
        int64_t start_ns = bucket_start(process, bucket, LOAD_BUCKETS);
        int64_t end_ns = bucket_start(process, bucket + 1, LOAD_BUCKETS);
        VEC_PUSH(model->worker_load, .process_id = worker->process_id,
                 .worker_id = worker->worker_id, .bucket = bucket, .start_ns = start_ns,
                 .observed_ns = observed_within(time, start_ns, end_ns),
                 .parked_ns = parked_within(time, start_ns, end_ns));
    }
}

static void total_cpu_time(const struct track *track, struct worker_stat *stat)
{
    VEC_SCAN (active, track->actives) {
        if (active->cpu_ns != NULL_INT) {
            stat->actives++;
            stat->starved_actives +=
                active->dur_ns > MILLISECOND && active->cpu_ns * 2 < active->dur_ns;
            stat->active_ns = MAX(stat->active_ns, 0) + active->dur_ns;
            stat->cpu_ns = MAX(stat->cpu_ns, 0) + active->cpu_ns;
        }
    }
}

static void roll_up_worker(struct model *model, const struct track *track,
                           const struct poll_totals *totals)
{
    struct worker *worker = track->worker;
    struct worker_time time = {totals->from_ns, totals->to_ns};
    VEC_SCAN (park, track->parks)
        coverage_add(&time.parks, park->start_ns, park->dur_ns);
    VEC_EACH (gap, track->gaps)
        coverage_add(&time.gaps, gap->start_ns, gap->dur_ns);
    worker->observed_ns = observed_within(&time, time.from_ns, time.to_ns);
    worker->parked_ns = parked_within(&time, time.from_ns, time.to_ns);

    struct worker_stat stat = {
        .process_id = worker->process_id,
        .worker_id = worker->worker_id,
        .polls = totals->polls,
        .parks = (int64_t)track->parks.count,
        .local_queue_max = totals->local_queue_max,
        .active_ns = NULL_INT,
        .cpu_ns = NULL_INT,
        .busiest_start_ns = NULL_INT,
        .busiest_ns = NULL_INT,
        .total_delay_ns = totals->delay_ns,
    };
    worker->poll_ns = totals->poll_ns;
    total_cpu_time(track, &stat);
    find_busiest_window(&time, &stat);
    VEC_ADD(model->worker_stats, stat);
    add_load(model, model_process(model, worker->process_id), worker, &time);
    VEC_RELEASE(time.parks);
    VEC_RELEASE(time.gaps);
}

void roll_up_workers(struct model *model, const struct poll_totals *totals)
{
    struct tracks tracks;
    tracks_init_without_polls(&tracks, model);
    VEC_EACH (track, tracks.all)
        roll_up_worker(model, track, &totals[track - tracks.all.items]);
    tracks_release(&tracks);
}

/* Sorts a run's durations into a histogram for each segment, measure, name and minute. */
#include "fleet/histogram.h"
#include "fleet/part.h"
#include "fleet/run.h"
#include "text/secrets.h"
#include "text/units.h"
#include "threads/parallel.h"

#include <stdlib.h>

#define MINUTE_NS (60 * (int64_t)SECOND)

struct minute {
    int64_t segment_id, start_ns, total_ns;
    const char *name; /* among `masked_names`; NULL if it has none */
    struct histogram histogram;
};

struct stretch {
    int64_t from_ns, to_ns;
};

/*
 * For each worker and segment, when the worker's events begin in that segment or a later one, so
 * that the times rise. The time is INT64_MAX if those segments have no events of the worker.
 */
struct worker_starts {
    struct map rows;              /* a worker_id to 1 + where its row starts in `ns` */
    VEC(int64_t) ns;              /* a row has a cell for each segment */
    VEC(struct stretch) unshared; /* by segment: the time it covers for every worker */
};

/* The histograms of one measure. */
struct minutes {
    const struct fleet_run *run;
    const struct worker_starts *starts;
    const char *measure;
    void (*gather)(struct minutes *, const struct model *);
    size_t segment; /* of the last duration, since the next is usually near it */
    VEC(struct minute) all;
    struct strings masked_names; /* two names may be equal once they are masked */
    struct interner keys;        /* of `all` */
    struct map numbers;          /* a name and a stretch of time, to 1 + an index in `all` */
};

/* `rows` is keyed by recorded worker id. A cell stays 0 if the segment lacks the worker. */
static void read_worker_starts(struct worker_starts *starts, struct map *rows,
                               const struct fleet_run *run, size_t segment)
{
    const char *pairs = model_text(run->model, run->segments.items[segment].input->worker_starts);
    for (char *end; pairs && *pairs; pairs = end) {
        size_t row = map_index(rows, (uint32_t)strtol(pairs, &end, 10), starts->ns.count);
        VEC_EXTEND(starts->ns, row + run->segments.count);
        starts->ns.items[row + segment] = strtoll(end, &end, 10);
    }
}

static void make_rising(int64_t *row, size_t count)
{
    for (int64_t earliest_ns = INT64_MAX; count-- > 0; row[count] = earliest_ns) {
        if (row[count])
            earliest_ns = MIN(earliest_ns, row[count]);
    }
}

static struct stretch find_unshared(const struct worker_starts *starts, const struct fleet_run *run,
                                    size_t segment)
{
    const struct run_segment *own = &run->segments.items[segment];
    bool is_last = segment + 1 == run->segments.count;
    struct stretch unshared = {own->input->start_ns, is_last ? INT64_MAX : own[1].input->start_ns};
    for (size_t cell = segment; cell < starts->ns.count; cell += run->segments.count) {
        unshared.from_ns = MAX(unshared.from_ns, starts->ns.items[cell]);
        if (!is_last)
            unshared.to_ns = MIN(unshared.to_ns, starts->ns.items[cell + 1]);
    }
    return unshared;
}

static void find_worker_starts(struct worker_starts *starts, const struct fleet_run *run)
{
    struct map rows = {0};
    size_t count = run->segments.count;
    for (size_t segment = 0; segment < count; segment++)
        read_worker_starts(starts, &rows, run, segment);
    for (size_t row = 0; row < starts->ns.count; row += count)
        make_rising(&starts->ns.items[row], count);
    VEC_EACH (worker, run->model->workers) {
        uint32_t row = map_get(&rows, (uint32_t)worker->recorded_id);
        if (row)
            map_put(&starts->rows, (uint32_t)worker->worker_id, row);
    }
    map_release(&rows);
    for (size_t segment = 0; segment < count; segment++)
        VEC_ADD(starts->unshared, find_unshared(starts, run, segment));
}

/* Whether the moment is in the last duration's segment, whatever its worker. */
static bool stays_in_segment(const struct minutes *minutes, int64_t ts_ns)
{
    struct stretch unshared = minutes->starts->unshared.items[minutes->segment];
    return unshared.from_ns <= ts_ns && ts_ns < unshared.to_ns;
}

/*
 * Returns the segment that holds a worker's events at `ts_ns`. Files overlap in time, since each
 * thread flushes on its own. So time alone would give an answer that depends on the run.
 */
static size_t segment_of(const struct minutes *minutes, int32_t worker_id, int64_t ts_ns)
{
    const struct fleet_run *run = minutes->run;
    uint32_t row = map_get(&minutes->starts->rows, (uint32_t)worker_id);
    if (!row)
        return run_segment_at(run, ts_ns);
    const int64_t *starts_ns = &minutes->starts->ns.items[row - 1];
    size_t begun = minutes->segment;
    while (begun < run->segments.count && starts_ns[begun] <= ts_ns)
        begun++;
    while (begun > 0 && starts_ns[begun - 1] > ts_ns)
        begun--;
    return begun > 0 ? begun - 1 : run_segment_at(run, ts_ns);
}

static uint32_t find_minute(struct minutes *minutes, size_t segment, int64_t minute, str_id name)
{
    const struct fleet_run *run = minutes->run;
    struct buf masked = {0};
    if (name)
        secrets_mask(&masked, model_text(run->model, name));
    str_id masked_name = strings_add(&minutes->masked_names, buf_string(&masked));
    buf_release(&masked);
    int64_t key[] = {(int64_t)segment, minute, masked_name};
    uint32_t number = interner_add(&minutes->keys, key, sizeof key);
    if (number > minutes->all.count)
        VEC_PUSH(minutes->all, run->segments.items[segment].id, minute * MINUTE_NS,
                 .name = strings_get(&minutes->masked_names, masked_name));
    return number;
}

/* `worker_id` is the worker on which the duration began, or NULL_SMALL. */
static void add(struct minutes *minutes, str_id name, int32_t worker_id, int64_t start_ns,
                int64_t dur_ns)
{
    if (dur_ns < 0) /* includes NULL_INT */
        return;
    if (!stays_in_segment(minutes, start_ns))
        minutes->segment = segment_of(minutes, worker_id, start_ns);
    size_t segment = minutes->segment;
    int64_t minute = run_time(minutes->run, start_ns) / MINUTE_NS;
    uint64_t key =
        map_pair((uint32_t)((size_t)minute * minutes->run->segments.count + segment), name);
    uint32_t number = map_get(&minutes->numbers, key);
    if (!number) {
        number = find_minute(minutes, segment, minute, name);
        map_put(&minutes->numbers, key, number);
    }
    minutes->all.items[number - 1].total_ns += dur_ns;
    histogram_add(&minutes->all.items[number - 1].histogram, dur_ns);
}

static bool save_minute(const struct minutes *minutes, const struct minute *minute,
                        struct error *err)
{
    const struct cell cells[] = {
        cell_integer(minute->segment_id), cell_integer(minutes->run->process_id),
        cell_text(minutes->measure),      cell_text(minute->name ? minute->name : ""),
        cell_integer(minute->start_ns),   cell_integer(minute->histogram.count),
        cell_integer(minute->total_ns),   cell_integer(minute->histogram.greatest),
    };
    struct buf blob = {0};
    histogram_encode(&minute->histogram, &blob);
    bool ok = part_insert(minutes->run->part, "histograms", cells, COUNT_OF(cells), &blob, err);
    buf_release(&blob);
    return ok;
}

static void minutes_release(struct minutes *minutes)
{
    VEC_EACH (minute, minutes->all)
        histogram_release(&minute->histogram);
    VEC_RELEASE(minutes->all);
    strings_release(&minutes->masked_names);
    interner_release(&minutes->keys);
    map_release(&minutes->numbers);
}

static void gather_polls(struct minutes *minutes, const struct model *model)
{
    if (model->processes.items->polls_inferred == 1)
        return;
    VEC_SCAN (poll, model->polls)
        add(minutes, poll->spawn_loc, poll->worker_id, poll->start_ns, poll->dur_ns);
}

static void gather_delays(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (poll, model->polls)
        add(minutes, poll->spawn_loc, poll->worker_id, poll->start_ns, poll->delay_ns);
}

/* Finding a span's worker misses the cache, so it is done only where segments overlap. */
static void add_in_span(struct minutes *minutes, str_id name, row_id span_id, int64_t start_ns,
                        int64_t dur_ns)
{
    const struct model *model = minutes->run->model;
    const struct span *span =
        stays_in_segment(minutes, start_ns) ? NULL : model_span(model, span_id);
    const struct poll *poll = span ? model_poll(model, span->first_poll_id) : NULL;
    add(minutes, name, poll ? poll->worker_id : NULL_SMALL, start_ns, dur_ns);
}

static void gather_spans(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (span, model->spans)
        add_in_span(minutes, span->name, span->span_id, span->start_ns, span->dur_ns);
}

static void gather_requests(struct minutes *minutes, const struct model *model)
{
    enum counted_requests counted = minutes->run->counted;
    if (counted == NO_REQUESTS)
        return;
    VEC_SCAN (request, model->requests) {
        if (request->outcome != REQUEST_OPEN && (request->is_served || counted == ALL_REQUESTS))
            add_in_span(minutes, request->kind, request->span_id, request->start_ns,
                        request->dur_ns);
    }
}

static void gather_waits(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (wait, *model->wait_lengths)
        add(minutes, wait->spawn_loc, wait->worker_id, wait->start_ns, wait->dur_ns);
}

static void gather_measure(void *measures, size_t index)
{
    struct minutes *minutes = (struct minutes *)measures + index;
    minutes->gather(minutes, minutes->run->model);
}

bool run_save_histograms(const struct fleet_run *run, struct error *err)
{
    struct worker_starts starts = {0};
    find_worker_starts(&starts, run);
    struct minutes measures[] = {
        {run, &starts, "poll", gather_polls}, {run, &starts, "delay", gather_delays},
        {run, &starts, "span", gather_spans}, {run, &starts, "request", gather_requests},
        {run, &starts, "wait", gather_waits},
    };
    run_each(gather_measure, COUNT_OF(measures), measures);
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        VEC_EACH (minute, measures[i].all)
            ok = ok && save_minute(&measures[i], minute, err);
        minutes_release(&measures[i]);
    }
    map_release(&starts.rows);
    VEC_RELEASE(starts.ns);
    VEC_RELEASE(starts.unshared);
    return ok;
}

/* Sorts a run's durations into a histogram for each segment, measure, name and minute. */
#include "fleet/histogram.h"
#include "fleet/run.h"
#include "fleet/store.h"
#include "text/secrets.h"
#include "text/units.h"

#define MINUTE_NS (60 * (int64_t)SECOND)

struct minute {
    int64_t segment_id, start_ns, total_ns;
    const char *name; /* among `masked_names`; NULL if it has none */
    struct histogram histogram;
};

/* The histograms of one measure. */
struct minutes {
    const struct fleet_run *run;
    const char *measure;
    VEC(struct minute) all;
    struct strings masked_names; /* two names may be one once they are masked */
    struct interner keys;        /* of `all` */
    struct map numbers;          /* a name and a stretch of time, to 1 + an index in `all` */
};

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

static void add(struct minutes *minutes, str_id name, int64_t start_ns, int64_t dur_ns)
{
    if (dur_ns < 0) /* as NULL_INT is */
        return;
    size_t segment = run_segment_at(minutes->run, start_ns);
    int64_t minute = run_time(minutes->run, start_ns) / MINUTE_NS;
    /* Neither falls as time goes on, so their sum tells one stretch from another. */
    uint64_t key = map_pair((uint32_t)minute + (uint32_t)segment, name);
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

static bool save_measure(const struct fleet_run *run, const char *measure,
                         void (*gather)(struct minutes *, const struct model *), struct error *err)
{
    struct minutes minutes = {run, measure};
    gather(&minutes, run->model);
    bool ok = true;
    VEC_EACH (minute, minutes.all) {
        ok = ok && save_minute(&minutes, minute, err);
        histogram_release(&minute->histogram);
    }
    VEC_RELEASE(minutes.all);
    strings_release(&minutes.masked_names);
    interner_release(&minutes.keys);
    map_release(&minutes.numbers);
    return ok;
}

static void gather_polls(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (poll, model->polls)
        add(minutes, poll->spawn_loc, poll->start_ns, poll->dur_ns);
}

static void gather_delays(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (poll, model->polls)
        add(minutes, poll->spawn_loc, poll->start_ns, poll->delay_ns);
}

static void gather_spans(struct minutes *minutes, const struct model *model)
{
    VEC_SCAN (span, model->spans)
        add(minutes, span->name, span->start_ns, span->dur_ns);
}

/* One that the edge of the run cuts has no known length. */
static void gather_waits(struct minutes *minutes, const struct model *model)
{
    VEC_EACH (wait, model->waits) {
        const struct task *task = wait->cut ? NULL : model_task(model, wait->task_id);
        if (task)
            add(minutes, task->spawn_loc, wait->start_ns, wait->dur_ns);
    }
}

bool run_save_histograms(const struct fleet_run *run, struct error *err)
{
    return save_measure(run, "poll", gather_polls, err) &&
           save_measure(run, "delay", gather_delays, err) &&
           save_measure(run, "span", gather_spans, err) &&
           save_measure(run, "wait", gather_waits, err);
}

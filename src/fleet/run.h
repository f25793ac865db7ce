/* One process of a batch, on its way into a fleet database. */
#pragma once

#include "analysis/report.h"
#include "fleet/plan.h"

/* A file of the batch that a reader knows. */
struct trace_file {
    const struct fleet_file *file;
    int64_t content_id, head_bytes;
    char *head_marks; /* these three are as in the table `segments` */
};

struct run_segment {
    int64_t id;
    const struct input *input;
    const struct trace_file *trace;
};

enum run_label { LABEL_SERVICE, LABEL_HOST, LABEL_BOOT_ID, LABEL_VERSION, LABEL_COUNT };

/* None count where they cannot be told apart. */
enum counted_requests { NO_REQUESTS, SERVED_REQUESTS, ALL_REQUESTS };

struct fleet_run {
    sqlite3 *part;
    const struct model *model; /* narrowed to the process */
    const struct process *process;
    int64_t id, process_id;
    int64_t wall_offset_ns;           /* NULL_INT if the time of day is not known */
    VEC(struct run_segment) segments; /* in order of their first events */
    struct buf labels[LABEL_COUNT];   /* masked. `data` is NULL for one that is not known */
    bool has_key;                     /* its path names its service or host */
    enum counted_requests counted;
};

/* The index of the segment in which a moment of the process falls, by time alone. */
static inline size_t run_segment_at(const struct fleet_run *run, int64_t ts_ns)
{
    size_t index = run->segments.count - 1;
    while (index > 0 && run->segments.items[index].input->start_ns > ts_ns)
        index--;
    return index;
}

/* A moment of the process, as the database has it. */
static inline int64_t run_time(const struct fleet_run *run, int64_t ts_ns)
{
    return ts_ns + (run->wall_offset_ns == NULL_INT ? 0 : run->wall_offset_ns);
}

/* labels.c: fills `labels` and `has_key`. `names` holds the texts of the files' names. */
void run_find_labels(struct fleet_run *run, const struct strings *names);
bool run_save_labels(const struct fleet_run *run, struct error *err);

/* requests.c: run_choose_requests() fills `counted`. `trace` has the tables of the process. */
bool run_choose_requests(struct fleet_run *run, sqlite3 *trace, struct error *err);
bool run_save_request_lines(const struct fleet_run *run, sqlite3 *trace, struct error *err);

/* minutes.c */
bool run_save_histograms(const struct fleet_run *run, struct error *err);

/* results.c: its metrics and findings. */
bool run_save_report(const struct fleet_run *run, const struct report *report, struct error *err);

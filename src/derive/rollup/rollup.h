/* Totals that would take SQLite longer to compute than the whole trace takes to read. */
#pragma once

#include "derive/tracks.h"

enum { LOAD_BUCKETS = 32 };

/* Where bucket `index` of `count` equal ones of the process's window starts. */
static inline int64_t bucket_start(const struct process *process, int index, int count)
{
    int64_t length = process->to_ns - process->from_ns;
    return process->from_ns + length / count * index + length % count * index / count;
}

/* worker_stats and worker_load, and the durations in `workers`. */
void roll_up_workers(struct model *model);

/* duration_stats. The words must be added first. */
void add_duration_words(struct model *model);
void roll_up_durations(struct model *model);

/* poll_sites, unmeasured_delays and crowded_polls. */
void roll_up_polls(struct model *model);

/* task_sites and task_load. */
void roll_up_tasks(struct model *model);

/* tail_counts. It needs duration_stats, and adds strings. */
void roll_up_tail(struct model *model);

/* call_stats. */
void roll_up_calls(struct model *model);

/* stack_stats. */
void roll_up_stacks(struct model *model);

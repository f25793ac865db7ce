/* Totals that would take SQLite longer to compute than the whole trace takes to read. */
#pragma once

#include "containers/ranks.h"
#include "derive/tracks.h"

enum { LOAD_BUCKETS = 32 };

/* Where bucket `index` of `count` equal ones of the process's window starts. */
static inline int64_t bucket_start(const struct process *process, int index, int count)
{
    int64_t length = process->to_ns - process->from_ns;
    return process->from_ns + length / count * index + length % count * index / count;
}

/* The durations of one name, such as a spawn location, in one runtime or in a whole process. */
struct duration_group {
    row_id process_id;
    str_id runtime, name;
    struct tally values;
};

typedef VEC(struct duration_group) duration_groups;

/* Of one worker's polls. */
struct poll_totals {
    int64_t from_ns, to_ns; /* the worker's time, clipped to the selected window */
    int64_t polls, poll_ns, delay_ns;
    int32_t local_queue_max;
};

/*
 * poll_sites, stop_stats and unmeasured_delays. A pass over the polls costs more than what is done
 * in it, so this one also gathers what the next two need, and calls them.
 */
void roll_up_polls(struct model *model);

/* worker_stats and worker_load, and the durations in `workers`. `totals` is in their order. */
void roll_up_workers(struct model *model, const struct poll_totals *totals);

/* duration_stats. It releases the groups. The words must be added first. */
void add_duration_words(struct model *model);
void roll_up_durations(struct model *model, duration_groups *polls, duration_groups *delays);

/* crowded_polls. */
void roll_up_segments(struct model *model);

/* task_sites and task_load. */
void roll_up_tasks(struct model *model);

/* tail_counts. It needs duration_stats, and adds strings. */
void roll_up_tail(struct model *model);

/* call_stats. */
void roll_up_calls(struct model *model);

/* stack_stats. */
void roll_up_stacks(struct model *model);

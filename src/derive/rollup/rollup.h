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

/* The totals of one worker's polls. */
struct poll_totals {
    int64_t from_ns, to_ns; /* the worker's time, clipped to the selected window */
    int64_t polls, poll_ns, delay_ns;
    int32_t local_queue_max;
};

/*
 * Fills poll_sites, stop_stats and unmeasured_delays. A pass over the polls costs more than the
 * work done in it, so this pass also gathers what the next two functions need, and calls them.
 */
void roll_up_polls(struct model *model);

/* Fills worker_stats, worker_load and the durations in `workers`. `totals` is by worker. */
void roll_up_workers(struct model *model, const struct poll_totals *totals);

/* Adds the strings that roll_up_durations() needs. Call it before the rollups start. */
void add_duration_words(struct model *model);

/* Fills duration_stats, and releases the groups. */
void roll_up_durations(struct model *model, duration_groups *polls, duration_groups *delays);

/* Fills crowded_polls. */
void roll_up_segments(struct model *model);

/* Fills task_sites and task_load. */
void roll_up_tasks(struct model *model);

/* Fills tail_counts. It needs duration_stats, and it adds strings. */
void roll_up_tail(struct model *model);

/* Fills call_stats. */
void roll_up_calls(struct model *model);

/* Fills stack_stats. */
void roll_up_stacks(struct model *model);

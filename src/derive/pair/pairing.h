/*
 * The state that the steps of pairing share. process.c runs the steps, and each file uses only
 * those to its right:
 *
 *     process -> polls, spans, tasks, samples, wait_stacks, calls, heap
 *             -> delays -> workers, stacks -> ids
 */
#pragma once

#include "containers/id_map.h"
#include "derive/coverage.h"
#include "model/capture.h"
#include "model/table.h"
#include "threads/milestone.h"

#include <stdatomic.h>

/* What is added to a process's recorded ids to make them unique. The first's is zero. */
struct id_shift {
    int32_t worker;
    int64_t task;
};

/* A worker that has events. */
struct timeline {
    const struct lane *lane;
    struct worker worker;
    size_t runtime; /* index in `runtimes` */
    int64_t first_sample_ns;
};

struct runtime_state {
    str_id name;
    /* Before this time, the poll that answered a wake may be among a worker's missing events. */
    int64_t complete_since_ns;
    int64_t workers, workers_seen;
};

/* From start_ns until end_ns, nothing is known of one of the runtime's workers. */
struct blind_spot {
    int64_t start_ns, end_ns;
    size_t runtime;
};

/* What is known of a task so far. A time that is not known is NULL_INT. */
struct task_state {
    struct task task;
    int64_t last_poll_end_ns; /* none if its last poll is unfinished */

    /* These describe the wakes that no poll has answered yet. */
    int64_t ready_ns, waker_task_id; /* the wake that counts, so far */
    int64_t woke_itself_ns;          /* its first wake of itself in its last poll */
    int64_t woken_ns;                /* the first wake since that poll */
    int32_t ready_worker, woke_itself_worker;

    int32_t home_worker; /* the worker in whose queue it waits; NULL_SMALL without own_queues */
    bool was_polled;
    bool stayed_ready; /* it was still ready when its last poll ended */
};

struct pairing {
    struct model *model;
    struct capture *capture;
    struct recording *recording;
    struct id_shift shift;
    struct process process;

    VEC(struct timeline) timelines; /* by recorded id */
    struct map timeline_numbers;    /* recorded id to 1 + index */
    struct map runtime_of_worker;   /* recorded id to 1 + index, workers without events included */
    VEC(struct runtime_state) runtimes; /* the first is the unnamed one */
    VEC(struct blind_spot) blind_spots;
    coverage lost; /* the times at which the input may have lost events of any thread */
    _Atomic int32_t last_worker; /* the highest recorded id seen */

    VEC(struct task_state) tasks;
    struct id_map task_numbers; /* recorded id to 1 + index */
    int64_t last_task;          /* the highest serial id among those whose states are gone */
    int64_t unfinished_polls, workerless_polls;

    size_t first_poll;             /* the model's index of this process's first one */
    struct milestone polls_paired; /* how many polls the model has so far */
    struct id_map tasks_of_spans;  /* recorded ids of tasks that a span named before a poll did */

    size_t first_sample;       /* the model's index of this process's first one */
    struct map thread_ids;     /* by tid */
    struct map stack_ids;      /* by chain id */
    struct map frame_runs;     /* key to the id of its innermost frame */
    struct map frame_run_ends; /* that id to the id of its outermost */
    struct map symbol_runs;    /* key to 1 + the index of its first symbol */
    int64_t cut_stacks;        /* how many were deeper than DEEPEST_STACK */
};

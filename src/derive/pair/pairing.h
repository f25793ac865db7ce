/* What the steps of pairing share. process.h has the entry. */
#pragma once

#include "containers/id_map.h"
#include "derive/coverage.h"
#include "derive/pair/process.h"
#include "model/table.h"
#include "threads/milestone.h"

#include <stdatomic.h>

/* A worker that has events. */
struct timeline {
    const struct lane *lane;
    struct worker worker;
    size_t runtime; /* index in `runtimes` */
    int64_t first_sample_ns;
};

struct runtime_state {
    str_id name;
    /* Before this, a worker's events may be missing, and with them the poll that answered a wake.
     */
    int64_t complete_since_ns;
    int64_t workers, workers_seen;
};

/* From start_ns until end_ns, nothing is known of one of the runtime's workers. */
struct blind_spot {
    int64_t start_ns, end_ns;
    size_t runtime;
};

/* A time is NULL_INT where there is none. */
struct task_state {
    struct task task;
    int64_t last_poll_end_ns; /* none if its last poll is unfinished */

    /* Of the wakes that no poll has answered yet. */
    int64_t ready_ns, waker_task_id; /* the one that decides, so far */
    int64_t woke_itself_ns;          /* its own earliest during its last poll */
    int64_t woken_ns;                /* the earliest since that poll */
    int32_t ready_worker, woke_itself_worker;

    int32_t home_worker; /* with own_queues, whose queue it waits in. Else NULL_SMALL */
    bool was_polled;
    bool stayed_ready; /* as its last poll ended */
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
    coverage lost; /* when events of any thread may be among those that the input lost */
    _Atomic int32_t last_worker; /* the highest recorded id seen */

    VEC(struct task_state) tasks;
    struct id_map task_numbers; /* recorded id to 1 + index */
    int64_t last_task;          /* the highest serial id among those whose states are gone */
    int64_t unfinished_polls, workerless_polls;

    size_t first_poll;             /* its index in the model */
    struct milestone polls_paired; /* the model's count */
    struct id_map tasks_of_spans;  /* the recorded ids of those that no poll had named yet */

    size_t first_sample;       /* its index in the model */
    struct map thread_ids;     /* by tid */
    struct map stack_ids;      /* by chain id */
    struct map frame_runs;     /* key to the id of its innermost frame */
    struct map frame_run_ends; /* that id to the id of its outermost */
    struct map symbol_runs;    /* key to 1 + the index of its first symbol */
    int64_t cut_stacks;        /* those deeper than DEEPEST_STACK */
};

/* workers.c */
void list_workers(struct pairing *pairing);
struct timeline *timeline_of(const struct pairing *pairing, int32_t recorded_id);
size_t runtime_of(struct pairing *pairing, int32_t recorded_id);

void pair_parks(struct pairing *pairing);
void note_late_workers(struct pairing *pairing);

static inline int32_t shifted_worker(struct pairing *pairing, int32_t recorded_id)
{
    /* A store at each call would keep taking this cache line from the threads that read it. */
    int32_t last = pairing->last_worker;
    while (recorded_id > last &&
           !atomic_compare_exchange_weak(&pairing->last_worker, &last, recorded_id))
        continue;
    return recorded_id == NULL_SMALL ? NULL_SMALL : recorded_id + pairing->shift.worker;
}

/* After pair_parks(): whether events that came between the two times may be lost. */
static inline bool is_loss_between(const struct pairing *pairing, int64_t from_ns, int64_t to_ns)
{
    return pairing->lost.count > 0 &&
           coverage_within(&pairing->lost, MAX(from_ns, pairing->process.start_ns), to_ns) > 0;
}

/*
 * process.c: moves rows that a reader made for a table into it, in time order. They get their
 * process, and the ids of their tasks and workers are shifted.
 */
void adopt_rows(struct pairing *pairing, enum table_id id, struct vec *rows);

/* samples.c */
void add_samples(struct pairing *pairing);
void note_sampled_tasks(struct pairing *pairing);
void add_sample_stacks(struct pairing *pairing);
row_id thread_of(struct pairing *pairing, uint32_t tid);

/* stacks.c */
void index_symbols(struct pairing *pairing);
row_id stack_of(struct pairing *pairing, uint32_t chain_id);
void add_work_stacks(struct pairing *pairing);
row_id frame_of(struct pairing *pairing, uint64_t key);

/* wait_stacks.c */
void number_wait_stacks(struct pairing *pairing);

/* calls.c */
void add_threads(struct pairing *pairing);
void add_calls(struct pairing *pairing);

/* tasks.c. A state is NULL for a NULL id, and valid until the next is asked for. */
uint32_t add_task_state(struct pairing *pairing, int64_t recorded_id);

static inline struct task_state *task_state_of(struct pairing *pairing, int64_t recorded_id)
{
    if (recorded_id == NULL_INT)
        return NULL;
    uint32_t *number = id_map_at(&pairing->task_numbers, recorded_id);
    if (!*number)
        *number = add_task_state(pairing, recorded_id);
    return &pairing->tasks.items[*number - 1];
}

/* A task that is only named gets a row too. */
static inline int64_t shifted_task(struct pairing *pairing, int64_t recorded_id)
{
    return task_state_of(pairing, recorded_id) ? recorded_id + pairing->shift.task : NULL_INT;
}

void note_spawns_and_ends(struct pairing *pairing);
void name_tasks(struct pairing *pairing);
void add_gc_pauses(struct pairing *pairing);
void add_tasks(struct pairing *pairing);

/* polls.c */
void reserve_polls(struct pairing *pairing);
void note_unpaired_polls(struct pairing *pairing);

/* heap.c */
void add_allocations(struct pairing *pairing);

/* delays.c. Wakes and polls must come in time order. */
void delay_note_wake(struct task_state *state, const struct wake *wake);
void delay_measure(const struct pairing *pairing, struct task_state *state,
                   const struct runtime_state *runtime, struct poll *poll);

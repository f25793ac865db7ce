/* Turns the ids that a recorder wrote for workers, tasks and threads into those of the model. */
#pragma once

#include "derive/pair/pairing.h"

static inline int32_t shifted_worker(struct pairing *pairing, int32_t recorded_id)
{
    /* A store at each call would keep taking this cache line from the threads that read it. */
    int32_t last = pairing->last_worker;
    while (recorded_id > last &&
           !atomic_compare_exchange_weak(&pairing->last_worker, &last, recorded_id))
        continue;
    return recorded_id == NULL_SMALL ? NULL_SMALL : recorded_id + pairing->shift.worker;
}

/* Returns 1 + the index of the new state. Use task_state_of() instead. */
uint32_t add_task_state(struct pairing *pairing, int64_t recorded_id);

/* Returns NULL for a NULL id. The pointer is valid until the next call. */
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

/* Adds a row for a thread that has none yet. Returns 0 for a tid of 0. */
row_id thread_of(struct pairing *pairing, uint32_t tid);

/* Moves rows that a reader made into the model's table, in time order and with the model's ids. */
void adopt_rows(struct pairing *pairing, enum table_id id, struct vec *rows);

#include "derive/pair/ids.h"

#include "containers/sort.h"

#include <assert.h>

uint32_t add_task_state(struct pairing *pairing, int64_t recorded_id)
{
    struct task task = {
        .task_id = (int64_t)((uint64_t)recorded_id + (uint64_t)pairing->shift.task),
        .recorded_id = recorded_id,
        .process_id = pairing->process.process_id,
        .spawn_ns = NULL_INT,
        .end_ns = NULL_INT,
        .spawn_worker_id = NULL_SMALL,
    };
    VEC_PUSH(pairing->tasks, task, .last_poll_end_ns = NULL_INT, .home_worker = NULL_SMALL,
             .ready_ns = NULL_INT, .woke_itself_ns = NULL_INT, .woken_ns = NULL_INT);
    return (uint32_t)pairing->tasks.count;
}

row_id thread_of(struct pairing *pairing, uint32_t tid)
{
    struct model *model = pairing->model;
    row_id thread_id = map_get(&pairing->thread_ids, tid);
    if (thread_id || !tid)
        return thread_id;
    thread_id = (row_id)model->threads.count + 1;
    VEC_PUSH(model->threads, .thread_id = thread_id, .process_id = pairing->process.process_id,
             .tid = tid);
    map_put(&pairing->thread_ids, tid, thread_id);
    return thread_id;
}

/* What a reference that a reader wrote becomes in the model. */
static int64_t adopted_id(struct pairing *pairing, const struct table *target, int64_t recorded)
{
    if (target == &tables[TABLE_processes])
        return pairing->process.process_id;
    if (recorded == NULL_INT)
        return NULL_INT;
    if (target == &tables[TABLE_workers])
        return shifted_worker(pairing, (int32_t)recorded);
    assert(target == &tables[TABLE_tasks]);
    return shifted_task(pairing, recorded);
}

void adopt_rows(struct pairing *pairing, enum table_id id, struct vec *rows)
{
    const struct table *table = &tables[id];
    sort_rows(rows, table->row_size, table->window.start->offset);
    EACH_COLUMN (column, table) {
        for (size_t i = 0; column->target && i < rows->count; i++) {
            void *row = (char *)rows->items + i * table->row_size;
            column_set(column, row, adopted_id(pairing, column->target, column_get(column, row)));
        }
    }
    vec_absorb(table_rows(table, pairing->model), rows, table->row_size);
}

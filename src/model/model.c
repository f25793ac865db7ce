#include "model/model.h"

#include "base/text.h"
#include "model/table.h"

void model_release(struct model *model)
{
    for (const struct table *table = tables; table->name; table++)
        vec_release(table_rows(table, model));
    strings_release(&model->strings);
}

/* Ids are nearly always consecutive, so the first guess is nearly always right. */
static void *find_row(const struct model *model, enum table_id table_id, int64_t id)
{
    const struct table *table = &tables[table_id];
    const struct column *key = &table->columns[0];
    size_t low = 0;
    size_t high = table_rows(table, model)->count;
    if (high == 0)
        return NULL;
    uint64_t guess = (uint64_t)id - (uint64_t)column_get(key, table_row(table, model, 0));
    for (size_t at = guess < high ? guess : high / 2; low < high; at = low + (high - low) / 2) {
        void *row = table_row(table, model, at);
        int64_t found = column_get(key, row);
        if (found == id)
            return row;
        if (found < id)
            low = at + 1;
        else
            high = at;
    }
    return NULL;
}

struct input *model_input(const struct model *model, row_id input_id)
{
    return find_row(model, TABLE_inputs, input_id);
}

struct process *model_process(const struct model *model, row_id process_id)
{
    return find_row(model, TABLE_processes, process_id);
}

struct worker *model_worker(const struct model *model, int32_t worker_id)
{
    return find_row(model, TABLE_workers, worker_id);
}

struct poll *model_poll(const struct model *model, row_id poll_id)
{
    return poll_id ? find_row(model, TABLE_polls, poll_id) : NULL;
}

struct task *model_task(const struct model *model, int64_t task_id)
{
    return find_row(model, TABLE_tasks, task_id);
}

struct stack *model_stack(const struct model *model, row_id stack_id)
{
    return stack_id ? find_row(model, TABLE_stacks, stack_id) : NULL;
}

struct frame *model_frame(const struct model *model, row_id frame_id)
{
    return frame_id ? find_row(model, TABLE_frames, frame_id) : NULL;
}

str_id model_runtime(const struct model *model, int32_t worker_id)
{
    const struct worker *worker = model_worker(model, worker_id);
    return worker ? worker->runtime : 0;
}

bool model_recorded(const struct model *model, row_id process_id, const char *feature)
{
    VEC_EACH (row, model->recorded) {
        if (row->process_id == process_id && text_equal(model_text(model, row->feature), feature))
            return true;
    }
    return false;
}

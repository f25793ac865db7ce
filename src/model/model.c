#include "model/model.h"

#include "base/text.h"
#include "model/table.h"

void model_release(struct model *model)
{
    for (const struct table *table = tables; table->name; table++)
        vec_release(table_rows(table, model));
    strings_release(&model->strings);
    interner_release(&model->field_sets);
}

struct process *model_process(const struct model *model, row_id process_id)
{
    return table_find(&tables[TABLE_processes], model, process_id);
}

struct worker *model_worker(const struct model *model, int32_t worker_id)
{
    return table_find(&tables[TABLE_workers], model, worker_id);
}

struct poll *model_poll(const struct model *model, row_id poll_id)
{
    return poll_id ? table_find(&tables[TABLE_polls], model, poll_id) : NULL;
}

struct task *model_task(const struct model *model, int64_t task_id)
{
    return table_find(&tables[TABLE_tasks], model, task_id);
}

struct stack *model_stack(const struct model *model, row_id stack_id)
{
    return stack_id ? table_find(&tables[TABLE_stacks], model, stack_id) : NULL;
}

struct frame *model_frame(const struct model *model, row_id frame_id)
{
    return frame_id ? table_find(&tables[TABLE_frames], model, frame_id) : NULL;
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

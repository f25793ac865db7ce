#include "model/model.h"

#include "model/table.h"
#include "text/text.h"

void model_release(struct model *model)
{
    for (const struct table *table = tables; table->name; table++)
        vec_release(table_rows(table, model));
    strings_release(&model->strings);
    interner_release(&model->field_sets);
}

/* Until a selection drops rows, an id that counts from 1 is the row's position. */
#define FIND_SERIAL(model, table, id)                                                              \
    (!(id) ? NULL                                                                                  \
     : (id) <= (model)->table.count && (model)->table.items[(id)-1].id == (id)                     \
         ? &(model)->table.items[(id)-1]                                                           \
         : table_find(&tables[TABLE_##table], model, id))

struct process *model_process(const struct model *model, row_id process_id)
{
    return FIND_SERIAL(model, processes, process_id);
}

struct worker *model_worker(const struct model *model, int32_t worker_id)
{
    return table_find(&tables[TABLE_workers], model, worker_id);
}

/* With no row dropped, the poll itself need not be touched, which would miss the cache. */
struct poll *model_poll(const struct model *model, row_id poll_id)
{
    if (poll_id && poll_id <= model->polls.count &&
        VEC_LAST(model->polls)->poll_id == model->polls.count)
        return &model->polls.items[poll_id - 1];
    return FIND_SERIAL(model, polls, poll_id);
}

struct task *model_task(const struct model *model, int64_t task_id)
{
    return table_find(&tables[TABLE_tasks], model, task_id);
}

struct stack *model_stack(const struct model *model, row_id stack_id)
{
    return FIND_SERIAL(model, stacks, stack_id);
}

struct frame *model_frame(const struct model *model, row_id frame_id)
{
    return FIND_SERIAL(model, frames, frame_id);
}

str_id model_runtime(const struct model *model, int32_t worker_id)
{
    const struct worker *worker = model_worker(model, worker_id);
    return worker ? worker->runtime : 0;
}

bool model_has_recorded(const struct model *model, row_id process_id, const char *feature)
{
    VEC_EACH (row, model->recorded) {
        if ((!process_id || row->process_id == process_id) &&
            text_equal(model_text(model, row->feature), feature))
            return true;
    }
    return false;
}

const char *model_remedy(const struct model *model, const char *feature)
{
    VEC_EACH (row, model->not_recorded) {
        if (text_equal(model_text(model, row->feature), feature))
            return model_text(model, row->remedy);
    }
    return NULL;
}

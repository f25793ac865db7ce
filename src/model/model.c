#include "model/model.h"

#include "model/table.h"
#include "text/text.h"

#include <inttypes.h>

void model_release(struct model *model)
{
    EACH_TABLE (table)
        vec_release(table_rows(table, model));
    strings_release(&model->strings);
    interner_release(&model->field_sets);
    for (size_t i = 0; i < ASIDE_COUNT; i++)
        id_map_release(&model->asides[i]);
}

void *model_search(const struct model *model, enum table_id table, row_id id)
{
    return table_find(&tables[table], model, id);
}

struct worker *model_worker(const struct model *model, int32_t worker_id)
{
    return table_find(&tables[TABLE_workers], model, worker_id);
}

bool model_has_threads(const struct model *model)
{
    VEC_EACH (process, model->processes) {
        if (runs_threads(process))
            return true;
    }
    return false;
}

struct task *model_task(const struct model *model, int64_t task_id)
{
    return table_find(&tables[TABLE_tasks], model, task_id);
}

int64_t model_recorded_task_id(const struct model *model, int64_t task_id)
{
    const struct task *task = model_task(model, task_id);
    return task && task->recorded_id != NULL_INT ? task->recorded_id : task_id;
}

bool model_resolve_task_id(const struct model *model, int64_t *id, struct error *err)
{
    const struct task *found = NULL;
    if (model_task(model, *id))
        return true;
    VEC_EACH (task, model->tasks) {
        if (task->recorded_id != *id)
            continue;
        if (found)
            return FAIL(err, STATUS_USAGE,
                        "several tasks were recorded as %" PRId64
                        "; give a task_id, such as %" PRId64 " or %" PRId64,
                        *id, found->task_id, task->task_id);
        found = task;
    }
    *id = found ? found->task_id : *id;
    return true;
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

const struct stack_role *model_stack_role(const struct model *model, row_id stack_id)
{
    return table_find(&tables[TABLE_stack_roles], model, stack_id);
}

const struct poll *model_delaying_poll(const struct model *model, const struct poll *poll)
{
    const struct delay_cause_row *cause =
        table_find(&tables[TABLE_delay_causes], model, poll->poll_id);
    return cause ? model_poll(model, cause->culprit_poll_id) : NULL;
}

const struct stack_frame *model_leaf_link(const struct model *model, row_id stack_id)
{
    size_t low = 0;
    for (size_t high = model->stack_frames.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (model->stack_frames.items[middle].stack_id < stack_id)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found =
        low < model->stack_frames.count && model->stack_frames.items[low].stack_id == stack_id;
    return is_found ? &model->stack_frames.items[low] : NULL;
}

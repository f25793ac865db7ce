#include "containers/intern.h"
#include "derive/rollup/rollup.h"

static str_id spawn_loc_of(const struct model *model, const struct sample *sample)
{
    const struct poll *poll = model_poll(model, sample->poll_id);
    if (poll)
        return poll->spawn_loc;
    const struct task *task =
        sample->task_id != NULL_INT ? model_task(model, sample->task_id) : NULL;
    return task ? task->spawn_loc : 0;
}

static struct stack_stat *row_for(struct model *model, struct interner *keys,
                                  const struct sample *sample)
{
    struct stack_stat row = {
        .process_id = sample->process_id,
        .stack_id = sample->stack_id,
        .source = sample->source,
        .event = sample->event,
        .in_poll = (int8_t)(sample->poll_id != 0),
        .runtime = sample->worker_id != NULL_SMALL ? model_runtime(model, sample->worker_id) : 0,
        .spawn_loc = spawn_loc_of(model, sample),
        .off_cpu_ns = NULL_INT,
        .longest_ns = NULL_INT,
        .longest_ts_ns = sample->ts_ns,
    };
    uint32_t key[] = {row.process_id, row.stack_id,  row.event,
                      row.runtime,    row.spawn_loc, row.source * 2U + (sample->poll_id != 0)};
    uint32_t number = interner_add(keys, key, sizeof key);
    if (number > model->stack_stats.count)
        VEC_ADD(model->stack_stats, row);
    return &model->stack_stats.items[number - 1];
}

void roll_up_stacks(struct model *model)
{
    struct interner keys = {0};
    VEC_EACH (sample, model->samples) {
        struct stack_stat *row = row_for(model, &keys, sample);
        row->samples++;
        row->weight += sample->weight;
        if (sample->off_cpu_ns != NULL_INT)
            row->off_cpu_ns = MAX(row->off_cpu_ns, 0) + sample->off_cpu_ns;
        if (sample->off_cpu_ns > row->longest_ns) {
            row->longest_ns = sample->off_cpu_ns;
            row->longest_ts_ns = sample->ts_ns;
        }
    }
    interner_release(&keys);
}

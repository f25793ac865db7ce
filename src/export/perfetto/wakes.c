/*
 * A poll holds its delay and its waker, but not the wake itself. That is usually at the start of
 * the delay. It is earlier if it came during the task's last poll, and a little to either side if
 * the runtime measured the delay. So it is the waker's nearest wake to that time.
 */
#include "export/perfetto/wakes.h"

/* How many of the task's wakes are tried on each side. */
enum { WAKES_TRIED_EACH_SIDE = 32 };

keyed_vec wakes_by_task(const struct model *model)
{
    keyed_vec by_task = {0};
    VEC_RESERVE(by_task, model->wakes.count);
    VEC_EACH (wake, model->wakes)
        VEC_PUSH(by_task, wake->task_id, (uint64_t)(wake - model->wakes.items));
    sort_keyed(by_task.items, by_task.count);
    return by_task;
}

static size_t count_before(const struct model *model, const keyed_vec *by_task, int64_t task_id,
                           int64_t ts_ns)
{
    size_t low = 0;
    for (size_t high = by_task->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct keyed entry = by_task->items[middle];
        if (entry.key < task_id ||
            (entry.key == task_id && model->wakes.items[entry.value].ts_ns < ts_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct wake *wake_of_poll(const struct model *model, const keyed_vec *by_task,
                                const struct poll *poll)
{
    const struct process *process = model_process(model, poll->process_id);
    if (!process || (poll->ready_by != READY_BY_WAKE && poll->ready_by != READY_BY_SELF))
        return NULL;
    int64_t ready_ns = poll->start_ns - poll->delay_ns;
    if (ready_ns < process->from_ns)
        return NULL;
    size_t middle = count_before(model, by_task, poll->task_id, ready_ns);
    const struct wake *nearest = NULL;
    int64_t least_distance = INT64_MAX;
    for (size_t i = middle - MIN(middle, WAKES_TRIED_EACH_SIDE);
         i < MIN(middle + WAKES_TRIED_EACH_SIDE, by_task->count); i++) {
        if (by_task->items[i].key != poll->task_id)
            continue;
        const struct wake *wake = &model->wakes.items[by_task->items[i].value];
        int64_t distance = MAX(wake->ts_ns - ready_ns, ready_ns - wake->ts_ns);
        if (wake->waker_task_id == poll->waker_task_id && wake->ts_ns <= poll->start_ns &&
            distance < least_distance) {
            nearest = wake;
            least_distance = distance;
        }
    }
    return nearest;
}

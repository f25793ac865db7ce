#include "derive/foreign_wakers.h"

#include "base/hash.h"
#include "model/capture.h"

/* Tasks are numbered by 1 + their index. */
struct threads {
    const struct model *model;
    struct map last;   /* by thread_key() */
    uint32_t *earlier; /* by index: the one before it that has the same key */
};

/* The processes of one recording share their start. */
static uint64_t thread_key(const struct process *process, int64_t tid)
{
    return hash_mix((uint64_t)process->start_ns) + (uint64_t)tid;
}

/* If several threads had that id in turn, it finds the one that started last. */
static void resolve(const struct threads *threads, row_id process_id, int64_t ts_ns,
                    int64_t *waker_id)
{
    const struct process *process = model_process(threads->model, process_id);
    if (!is_foreign_waker(process, *waker_id))
        return;
    const struct task *found = NULL;
    for (uint32_t number = map_get(&threads->last, thread_key(process, -*waker_id)); number;
         number = threads->earlier[number - 1]) {
        const struct task *task = &threads->model->tasks.items[number - 1];
        if (task->spawn_ns <= ts_ns && (!found || task->spawn_ns > found->spawn_ns))
            found = task;
    }
    *waker_id = found ? found->task_id : NULL_INT;
}

void resolve_foreign_wakers(struct model *model)
{
    bool shares_workers = false;
    VEC_EACH (process, model->processes)
        shares_workers |= process->shares_workers == 1;
    if (!shares_workers)
        return;
    struct threads threads = {model,
                              .earlier = mem_zeroed(model->tasks.count + 1, sizeof(uint32_t))};
    for (uint32_t i = 0; i < model->tasks.count; i++) {
        const struct task *task = &model->tasks.items[i];
        uint64_t key = thread_key(model_process(model, task->process_id), task->recorded_id);
        threads.earlier[i] = map_get(&threads.last, key);
        map_put(&threads.last, key, i + 1);
    }
    VEC_SCAN (poll, model->polls)
        resolve(&threads, poll->process_id, poll->start_ns, &poll->waker_task_id);
    VEC_SCAN (wake, model->wakes)
        resolve(&threads, wake->process_id, wake->ts_ns, &wake->waker_task_id);
    VEC_EACH (wake, model->last_wakes)
        resolve(&threads, wake->process_id, wake->ts_ns, &wake->waker_task_id);
    mem_free(threads.earlier);
    map_release(&threads.last);
}

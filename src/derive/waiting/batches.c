#include "derive/waiting/batches.h"

#include "threads/milestone.h"
#include "threads/parallel.h"

enum { AWAITS_A_BATCH = 2048 };

/* How many tasks ahead their rows and their first polls are prefetched. */
enum { ROWS_AHEAD = 6, HISTORIES_AHEAD = 2 };

struct batches {
    const struct family *family;
    task_visitor *visit;
    void *context;
    VEC(size_t) ends; /* of each batch, in the order of spawns */
    struct milestone visited;
};

static const struct task *nth_task(const struct family *family, size_t n)
{
    const struct histories *histories = family->histories;
    size_t last = histories->by_spawn.count - 1;
    return &family->model->tasks.items[histories->by_spawn.items[MIN(n, last)]];
}

static ALWAYS_INLINE void prefetch_task(const struct family *family, const struct task *task)
{
    struct poll_list history = history_of(family->histories, task->task_id);
    for (size_t i = 0; i < POLLS_AHEAD; i++)
        prefetch_poll(family->histories, history, i);
    PREFETCH_ROW(first_span_of(family, task));
}

static void take_batch(void *context, size_t index)
{
    struct batches *batches = context;
    const struct family *family = batches->family;
    await_list awaits = {0};
    VEC(size_t) ends = {0};
    VEC_RESERVE(awaits, (size_t)2 * AWAITS_A_BATCH);
    for (size_t n = index ? batches->ends.items[index - 1] : 0; n < batches->ends.items[index];
         n++) {
        PREFETCH_ROW(nth_task(family, n + ROWS_AHEAD));
        prefetch_task(family, nth_task(family, n + HISTORIES_AHEAD));
        add_unplaced_awaits(family, nth_task(family, n), NULL_INT, INT64_MAX, &awaits);
        VEC_ADD(ends, awaits.count);
    }
    if (index > 0)
        milestone_wait(&batches->visited, index - 1);
    size_t start = 0;
    VEC_EACH (end, ends) {
        batches->visit(batches->context,
                       &(await_list){.items = awaits.items + start, *end - start});
        start = *end;
    }
    milestone_reach(&batches->visited, index + 1, false);
    VEC_RELEASE(ends);
    VEC_RELEASE(awaits);
}

void each_task_in_turn(const struct family *family, task_visitor *visit, void *context)
{
    struct batches batches = {family, visit, context};
    size_t tasks = family->model->tasks.count;
    for (size_t n = 0, awaits = 0; n < tasks; n++) {
        awaits += 1 + history_of(family->histories, nth_task(family, n)->task_id).count;
        if (awaits >= AWAITS_A_BATCH || n + 1 == tasks) {
            VEC_ADD(batches.ends, n + 1);
            awaits = 0;
        }
    }
    milestone_init(&batches.visited, 0);
    run_each(take_batch, batches.ends.count, &batches);
    milestone_release(&batches.visited);
    VEC_RELEASE(batches.ends);
}

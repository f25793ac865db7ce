/*
 * The metadata lists the workers of named runtimes only. Unnamed ones are told apart by three
 * facts: each has its own queue sample, each takes one block of worker ids, and a task never
 * leaves its runtime.
 */
#include "containers/sort.h"
#include "readers/dial9/reading.h"
#include "text/text.h"

/* A worker of an unnamed runtime. */
struct unnamed_worker {
    int64_t recorded_id;
    const struct lane *lane;
    size_t last_linked; /* the highest worker known to share its runtime */
    bool has_polls;
    bool may_be_first; /* it may start a runtime other than the first */
};

typedef VEC(struct unnamed_worker) unnamed_workers;

/*
 * Returns the largest number of unnamed runtimes in one round of samples, counting only those with
 * at least `least_tasks` live tasks. cut_out_pauses() has sorted the counters by time.
 */
static size_t count_runtimes(struct capture *capture, int64_t least_tasks)
{
    str_id alive = strings_add(capture->strings, "alive_tasks");
    size_t most = 0, count = 0;
    int64_t round_ns = NULL_INT;
    VEC_EACH (counter, capture->counters) {
        if (counter->name != alive || counter->scope || counter->value < least_tasks)
            continue;
        count = counter->ts_ns == round_ns ? count + 1 : 1;
        round_ns = counter->ts_ns;
        most = MAX(most, count);
    }
    return most;
}

static unnamed_workers list_unnamed_workers(const struct capture *capture)
{
    unnamed_workers all = {0};
    struct map named = {0};
    VEC_EACH (member, capture->members) {
        if (member->runtime)
            map_put(&named, (uint32_t)member->recorded_id, 1);
    }
    VEC_EACH (lane, capture->lanes) {
        if (lane->recorded_id != NULL_SMALL && !map_get(&named, (uint32_t)lane->recorded_id))
            VEC_PUSH(all, lane->recorded_id, lane);
    }
    map_release(&named);
    VEC_SORT(all, recorded_id);
    return all;
}

static void link_by_tasks(const unnamed_workers *all)
{
    struct map first_workers = {0}; /* task id to 1 + index */
    for (size_t i = 0; i < all->count; i++) {
        VEC_EACH (mark, all->items[i].lane->marks) {
            if (!mark_starts_poll(mark) || mark->task_id == NULL_INT)
                continue;
            uint32_t first = map_get(&first_workers, (uint64_t)mark->task_id);
            if (first)
                all->items[first - 1].last_linked = i;
            else
                map_put(&first_workers, (uint64_t)mark->task_id, (uint32_t)i + 1);
            all->items[i].has_polls = true;
        }
    }
    map_release(&first_workers);
}

/* If every runtime had tasks, the idle workers at either end cannot be a runtime of their own. */
static size_t find_borders(const unnamed_workers *all, bool all_had_tasks)
{
    size_t last_busy = 0, last_linked = 0, borders = 0;
    for (size_t i = 0; i < all->count; i++)
        last_busy = all->items[i].has_polls ? i : last_busy;
    bool follows_busy = false;
    for (size_t i = 0; i < all->count; i++) {
        struct unnamed_worker *worker = &all->items[i];
        worker->may_be_first =
            i > last_linked && (!all_had_tasks || (follows_busy && i <= last_busy));
        borders += worker->may_be_first;
        last_linked = MAX(last_linked, worker->last_linked);
        follows_busy |= worker->has_polls;
    }
    return borders;
}

static int64_t first_tid(const struct lane *lane)
{
    VEC_EACH (mark, lane->marks) {
        if (mark_is_park_or_unpark(mark))
            return mark->tid;
    }
    return 0;
}

/* A runtime starts its workers one after another, so their thread ids are mostly consecutive. */
static size_t keep_borders_between_threads(const unnamed_workers *all)
{
    size_t borders = 0;
    VEC_EACH_FROM (worker, *all, 1) {
        worker->may_be_first &= first_tid(worker->lane) != first_tid(worker[-1].lane) + 1;
        borders += worker->may_be_first;
    }
    return borders;
}

/* False unless the evidence leaves one way to divide the workers. */
static bool divide(struct capture *capture, const unnamed_workers *all, size_t runtimes)
{
    /* Without tokio_unstable, threads get worker ids in order of appearance. */
    if (text_equal(metadata_value(capture, "tokio.unstable"), "false"))
        return false;
    link_by_tasks(all);
    bool all_had_tasks = count_runtimes(capture, 1) == runtimes;
    if (find_borders(all, all_had_tasks) == runtimes - 1 && all_had_tasks)
        return true;
    return keep_borders_between_threads(all) == runtimes - 1;
}

static void name_runtimes(struct capture *capture, const unnamed_workers *all)
{
    struct buf name = {0};
    size_t number = 1;
    VEC_EACH (worker, *all) {
        number += worker->may_be_first;
        buf_truncate(&name, 0);
        buf_printf(&name, "unnamed-%zu", number);
        VEC_PUSH(capture->members, strings_add(capture->strings, buf_string(&name)),
                 (int32_t)worker->recorded_id);
    }
    buf_release(&name);
}

void split_unnamed_runtimes(struct capture *capture)
{
    size_t runtimes = count_runtimes(capture, 0);
    if (runtimes < 2)
        return;
    unnamed_workers all = list_unnamed_workers(capture);
    if (all.count > 1 && divide(capture, &all, runtimes))
        name_runtimes(capture, &all);
    else if (all.count > 1)
        capture_add_problem(capture, "unnamed_runtimes", (int64_t)runtimes, NULL_INT,
                            "%zu runtimes have no name, and their workers cannot be told apart",
                            runtimes);
    VEC_RELEASE(all);
}

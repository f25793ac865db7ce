#include "load/lineage.h"

#include "text/units.h"

/* Returns the lane's earliest park or unpark, or NULL. */
static const struct mark *first_clock(const struct lane *lane)
{
    const struct mark *first = NULL;
    VEC_SCAN (mark, lane->marks) {
        if (mark_is_park_or_unpark(mark) && (!first || mark->ts_ns < first->ts_ns))
            first = mark;
    }
    return first;
}

static void add_clocks(struct lineage *lineage, const struct lane *lane)
{
    uint32_t number = map_get(&lineage->clock_numbers, (uint32_t)lane->recorded_id);
    VEC_SCAN (mark, lane->marks) {
        if (!mark_is_park_or_unpark(mark))
            continue;
        if (!number) {
            VEC_ADD(lineage->clocks, *mark);
            number = (uint32_t)lineage->clocks.count;
            map_put(&lineage->clock_numbers, (uint32_t)lane->recorded_id, number);
        } else if (mark->ts_ns >= lineage->clocks.items[number - 1].ts_ns) {
            lineage->clocks.items[number - 1] = *mark;
        }
    }
}

void lineage_add(struct lineage *lineage, const struct capture *segment)
{
    VEC_SCAN (event, segment->task_events) {
        if (event->is_spawn && event->task_id != NULL_INT)
            *id_map_at(&lineage->spawned, event->task_id) = 1;
    }
    VEC_EACH (lane, segment->lanes)
        add_clocks(lineage, lane);
}

void lineage_release(struct lineage *lineage)
{
    id_map_release(&lineage->spawned);
    map_release(&lineage->clock_numbers);
    VEC_RELEASE(lineage->clocks);
}

static bool spawns_again(const struct lineage *lineage, const struct capture *next)
{
    VEC_SCAN (event, next->task_events) {
        if (event->is_spawn && id_map_get(&lineage->spawned, event->task_id))
            return true;
    }
    return false;
}

/*
 * An equal id is not enough, since in a container each run has the same thread ids. The thread's
 * CPU clock must also not have run backwards.
 */
static bool is_same_thread(const struct mark *last, const struct mark *first)
{
    return last->tid == first->tid &&
           (first->ts_ns < last->ts_ns || first->cpu_time_ns >= last->cpu_time_ns);
}

/* A process starts with no poll under way, so an extra end belongs to an earlier segment's poll,
 * such as one that block_in_place handed over. */
static bool ends_earlier_poll(const struct lane *lane)
{
    int64_t open = 0;
    VEC_SCAN (mark, lane->marks)
        open += (mark->kind == MARK_POLL_START) - (mark->kind == MARK_POLL_END);
    return open < 0;
}

/* While it runs, the recorder samples the queues many times a second. */
static bool recorder_fell_silent(const struct capture *whole, const struct capture *next)
{
    return capture_has(whole, FEATURE_GLOBAL_QUEUE) && capture_has(next, FEATURE_GLOBAL_QUEUE) &&
           next->process.start_ns > whole->process.end_ns + SECOND;
}

bool lineage_is_broken(const struct lineage *lineage, const struct capture *whole,
                       const struct capture *next, bool may_be_next)
{
    if (spawns_again(lineage, next))
        return true;
    if (!may_be_next)
        return false;
    bool has_new_threads = false;
    VEC_EACH (lane, next->lanes) {
        uint32_t number = map_get(&lineage->clock_numbers, (uint32_t)lane->recorded_id);
        const struct mark *first = number ? first_clock(lane) : NULL;
        if (!first)
            continue;
        if (is_same_thread(&lineage->clocks.items[number - 1], first) || ends_earlier_poll(lane))
            return false;
        has_new_threads = true;
    }
    return has_new_threads || (!next->segment.boot_id && recorder_fell_silent(whole, next));
}

/*
 * Every capability that helps with a collection logs its own start and end. The capability that
 * requested the collection is the leader: it starts once all the others have stopped, and releases
 * them as it ends. So a pause runs from the request to the leader's end. The non-threaded runtime
 * logs no requests.
 */
#include "readers/ghc/reading.h"

static void lead(struct collection *collection, const struct capability *leader, int64_t ts_ns)
{
    if (!collection->is_open)
        *collection = (struct collection){.is_open = true,
                                          .pause = {.start_ns = ts_ns,
                                                    .sync_ns = NULL_INT,
                                                    .copied_bytes = NULL_INT,
                                                    .holdout_task_id = NULL_INT,
                                                    .generation = NULL_SMALL}};
    collection->leader = leader->number;
    collection->pause.task_id = leader->overflowed;
}

void collection_note_stop(struct collection *collection, const struct step *stop)
{
    if (collection->is_open && collection->pause.sync_ns == NULL_INT) {
        collection->pause.holdout_task_id = stop->thread;
        collection->last_stop_ns = stop->ts_ns;
    }
}

static void start(struct collection *collection, const struct capability *capability, int64_t ts_ns)
{
    if (!collection->is_open)
        lead(collection, capability, ts_ns);
    else if (collection->was_requested && collection->leader == capability->number)
        collection->pause.sync_ns = ts_ns - collection->pause.start_ns;
}

static void end(struct replay *replay, struct capability *capability, int64_t ts_ns)
{
    struct collection *collection = &replay->collection;
    struct gc_pause *pause = &collection->pause;
    if (!collection->is_open || collection->leader != capability->number)
        return;
    pause->dur_ns = ts_ns - pause->start_ns;
    if (pause->sync_ns == NULL_INT ||
        collection->last_stop_ns - pause->start_ns <= pause->sync_ns / 2)
        pause->holdout_task_id = NULL_INT;
    VEC_ADD(replay->capture->gc_pauses, *pause);
    capability->last_led = replay->capture->gc_pauses.count;
    capability->overflowed = NULL_INT;
    collection->is_open = false;
}

/* The leader's statistics are timed before or after its end, depending on the version of GHC. */
static void note_statistics(struct replay *replay, const struct capability *capability,
                            const struct step *step)
{
    struct collection *collection = &replay->collection;
    struct gc_pause *pause = &collection->pause;
    if (!collection->is_open || collection->leader != capability->number) {
        if (!capability->last_led)
            return;
        pause = &replay->capture->gc_pauses.items[capability->last_led - 1];
    }
    pause->generation = (int32_t)step->generation;
    pause->copied_bytes = step->copied_bytes;
}

void replay_gc_step(struct replay *replay, struct capability *capability, const struct step *step)
{
    if (step->tag == TAG_GC_STATISTICS) {
        note_statistics(replay, capability, step);
    } else if (step->tag == TAG_GC_END) {
        end(replay, capability, step->ts_ns);
        capability_set_idle(capability, step->ts_ns);
    } else if (step->tag == TAG_GC_START) {
        start(&replay->collection, capability, step->ts_ns);
        capability_set_busy(replay, capability, step->ts_ns);
    } else {
        lead(&replay->collection, capability, step->ts_ns);
        replay->collection.was_requested = true;
        capability_set_busy(replay, capability, step->ts_ns);
    }
}

#include "containers/sort.h"
#include "readers/ghc/reading.h"

static void replay_on_capability(struct replay *replay, const struct step *step)
{
    int64_t start_ns = replay->capture->process.start_ns;
    /*
     * A cut log can lack all the events of a capability. It still becomes a worker, so that reports
     * can tell that its events are missing.
     */
    if ((step->tag == TAG_MIGRATE || step->tag == TAG_WAKEUP) && step->target != NO_CAPABILITY)
        capability_of(replay, (uint16_t)step->target, start_ns);
    struct capability *capability = capability_of(
        replay, step->capability, step->tag == TAG_CREATE_CAPABILITY ? step->ts_ns : start_ns);
    switch (step->tag) {
    case TAG_CREATE_CAPABILITY:
        break;
    case TAG_REQUEST_SEQUENTIAL_GC:
    case TAG_REQUEST_PARALLEL_GC:
    case TAG_GC_START:
    case TAG_GC_END:
    case TAG_GC_STATISTICS:
        replay_gc_step(replay, capability, step);
        break;
    default:
        replay_thread_step(replay, capability, step);
    }
}

static void replay_step(struct replay *replay, const struct step *step)
{
    if (step->tag == TAG_USER_BINARY)
        replay_stack_piece(replay, step);
    else if (step->tag == TAG_COST_CENTRE_SAMPLE)
        replay_cost_centre_sample(replay, step);
    else if (step->tag == TAG_THREAD_LABEL)
        VEC_PUSH(replay->capture->task_names, step->thread, (str_id)step->label);
    else if (step->capability != NO_CAPABILITY)
        replay_on_capability(replay, step);
}

void replay_steps(struct ghc_reading *reading)
{
    struct replay replay = {reading, reading->capture};
    VEC_SORT(reading->steps, ts_ns);
    VEC_EACH (step, reading->steps)
        replay_step(&replay, step);
    park_idle_capabilities(&replay);
    VEC_RELEASE(replay.capabilities);
    VEC_RELEASE(replay.stack.keys);
    map_release(&replay.capability_numbers);
    map_release(&replay.thread_states);
}

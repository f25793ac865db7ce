/*
 * Haskell threads: their births, runs, stops and wakes.
 *
 * A wake across capabilities is logged by the sender and again by the receiver, and a
 * migration logs the same pair for a thread that never blocked. So a wake counts only
 * if its thread is not ready already.
 */
#include "readers/ghc/reading.h"

enum stop_status {
    STOP_HEAP_OVERFLOW = 1,
    STOP_STACK_OVERFLOW,
    STOP_YIELD,
    STOP_BLOCKED,
    STOP_FINISHED,
    STOP_FOREIGN_CALL,
    STOP_MVAR, /* GHC 7.8.2 numbered the later ones differently */
};

static const char *const stop_reasons[] = {
    [STOP_HEAP_OVERFLOW] = "heap_overflow",
    [STOP_STACK_OVERFLOW] = "stack_overflow",
    [STOP_YIELD] = "yield",
    [STOP_BLOCKED] = "blocked",
    [STOP_FINISHED] = "finished",
    [STOP_FOREIGN_CALL] = "foreign_call",
    [STOP_MVAR] = "mvar",
    [8] = "black_hole",
    [9] = "read",
    [10] = "write",
    [11] = "delay",
    [12] = "stm",
    [13] = "io_request",
    [18] = "throw_to",
    [19] = "migrating",
    [20] = "mvar_read",
};

/* States beyond those of enum thread_state. A thread can be woken before its stop is logged. */
enum { THREAD_RUNNING_AND_WOKEN = 100, THREAD_FINISHED };

label thread_state_of(const struct replay *replay, uint32_t thread)
{
    uint32_t state = map_get(&replay->thread_states, thread);
    if (state == THREAD_FINISHED)
        return 0;
    return state == THREAD_RUNNING_AND_WOKEN ? THREAD_RUNNING : (label)state;
}

static str_id stop_reason(struct ghc_reading *reading, size_t status)
{
    size_t known = reading->has_odd_statuses ? STOP_MVAR + 1 : COUNT_OF(stop_reasons);
    if (status < known && stop_reasons[status])
        return strings_add(reading->capture->strings, stop_reasons[status]);
    buf_truncate(&reading->scratch, 0);
    buf_printf(&reading->scratch, "%zu", status);
    return strings_add(reading->capture->strings, reading->scratch.data);
}

static bool stays_ready(const struct step *stop)
{
    return stop->status >= STOP_HEAP_OVERFLOW && stop->status <= STOP_YIELD;
}

static uint32_t state_after(const struct step *stop, uint32_t state)
{
    if (stop->status == STOP_FINISHED)
        return THREAD_FINISHED;
    if (stop->status == STOP_FOREIGN_CALL)
        return THREAD_FOREIGN_CALL;
    return stays_ready(stop) || state == THREAD_RUNNING_AND_WOKEN ? THREAD_RUNNABLE
                                                                  : THREAD_BLOCKED;
}

static void create(struct replay *replay, struct capability *capability, const struct step *step)
{
    VEC_PUSH(replay->capture->task_events, step->ts_ns, step->thread, .is_spawn = true,
             .spawner = (uint16_t)(step->capability + 1));
    capability->last_child = capability->thread != NULL_INT ? step->thread : NULL_INT;
    map_put(&replay->thread_states, step->thread, THREAD_RUNNABLE);
}

/* forkOn moves the new thread before the caller's run ends, so the thread never waits on the
 * capability that created it. */
static void migrate(struct replay *replay, const struct capability *capability,
                    const struct step *step)
{
    if (capability->last_child == step->thread && step->target != NO_CAPABILITY)
        VEC_PUSH(replay->capture->task_placements, step->thread, (int32_t)step->target);
}

static void run(struct replay *replay, struct capability *capability, const struct step *step)
{
    capability_set_busy(replay, capability, step->ts_ns);
    capability_add_mark(replay, capability,
                        (struct mark){step->ts_ns, .task_id = step->thread, .delay_ns = NULL_INT,
                                      .kind = MARK_POLL_START});
    capability->thread = step->thread;
    capability->overflowed = NULL_INT;
    map_put(&replay->thread_states, step->thread, THREAD_RUNNING);
}

static void stop(struct replay *replay, struct capability *capability, const struct step *step)
{
    if (step->status == STOP_FINISHED)
        VEC_PUSH(replay->capture->task_events, step->ts_ns, step->thread);
    map_put(&replay->thread_states, step->thread,
            state_after(step, map_get(&replay->thread_states, step->thread)));
    if (capability->thread != step->thread)
        return;
    capability_add_mark(
        replay, capability,
        (struct mark){step->ts_ns, .stays_ready = stays_ready(step),
                      .stop_reason = stop_reason(replay->reading, (size_t)step->status),
                      .kind = MARK_POLL_END});
    capability->thread = NULL_INT;
    capability->last_child = NULL_INT;
    capability->overflowed = step->status == STOP_HEAP_OVERFLOW ? step->thread : NULL_INT;
    capability_set_idle(capability, step->ts_ns);
    collection_note_stop(&replay->collection, step);
}

static void wake(struct replay *replay, const struct capability *capability,
                 const struct step *step)
{
    uint32_t state = map_get(&replay->thread_states, step->thread);
    if (state == THREAD_RUNNABLE || state == THREAD_RUNNING_AND_WOKEN || state == THREAD_FINISHED ||
        capability->thread == step->thread)
        return;
    LOG_PUSH(replay->capture->wakes, struct wake, step->ts_ns, .task_id = step->thread,
             .waker_task_id = capability->thread, .waker_worker_id = capability->number);
    map_put(&replay->thread_states, step->thread,
            state == THREAD_RUNNING ? THREAD_RUNNING_AND_WOKEN : THREAD_RUNNABLE);
}

void replay_thread_step(struct replay *replay, struct capability *capability,
                        const struct step *step)
{
    if (step->tag == TAG_CREATE_THREAD || step->tag == TAG_CREATE_SPARK_THREAD)
        create(replay, capability, step);
    else if (step->tag == TAG_MIGRATE)
        migrate(replay, capability, step);
    else if (step->tag == TAG_RUN)
        run(replay, capability, step);
    else if (step->tag == TAG_STOP)
        stop(replay, capability, step);
    else
        wake(replay, capability, step);
}

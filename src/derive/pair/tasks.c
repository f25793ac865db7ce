#include "derive/pair/tasks.h"

#include "derive/pair/ids.h"
#include "text/units.h"

/*
 * Task ids above this are hashes or addresses. Later processes' ids cannot be offset past them
 * without overflow.
 */
#define LARGEST_SERIAL_ID (INT64_C(1) << 48)

/* The first spawn and the last end count. */
void note_spawns_and_ends(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    VEC_RESERVE(pairing->tasks, capture->task_events.count / 2);
    VEC_SCAN (event, capture->task_events) {
        if (event->task_id == NULL_INT)
            continue;
        struct task_state *state = task_state_of(pairing, event->task_id);
        capture_note_feature(capture, FEATURE_TASKS);
        if (!event->is_spawn) {
            state->task.end_ns = MAX(state->task.end_ns, event->ts_ns);
            capture_note_feature(capture, FEATURE_TASK_ENDS);
        } else if (state->task.spawn_ns == NULL_INT || event->ts_ns < state->task.spawn_ns) {
            state->task.spawn_ns = event->ts_ns;
            state->task.spawn_loc = event->spawn_loc;
            state->task.spawn_worker_id = shifted_worker(pairing, event->spawner - 1);
            if (pairing->process.own_queues)
                state->home_worker = state->task.spawn_worker_id;
        }
    }
    VEC_RELEASE(capture->task_events);
    VEC_EACH (placement, capture->task_placements)
        task_state_of(pairing, placement->task_id)->home_worker =
            shifted_worker(pairing, placement->worker_id);
}

static void name_tasks(struct pairing *pairing)
{
    VEC_EACH (entry, pairing->capture->task_names) {
        struct task *task = &task_state_of(pairing, entry->task_id)->task;
        task->name = entry->name;
        task->is_internal = (int8_t)entry->is_internal;
    }
    VEC_EACH (reused, pairing->capture->reused_ids) {
        uint32_t number = id_map_get(&pairing->task_numbers, reused->task_id);
        if (number)
            pairing->tasks.items[number - 1].task.recorded_id = reused->recorded_id;
        /* The next process's spare ids must be shifted past these. */
        pairing->last_task = MAX(pairing->last_task, reused->task_id - FIRST_SPARE_TASK_ID);
    }
}

/* When every worker was being observed: a poll or an end in that time cannot have been missed. */
struct observed_period {
    int64_t from_ns, to_ns;
};

static struct observed_period find_observed_period(const struct pairing *pairing)
{
    struct observed_period observed = {NULL_INT, pairing->process.end_ns};
    VEC_EACH (runtime, pairing->runtimes)
        observed.from_ns = MAX(observed.from_ns, runtime->complete_since_ns);
    VEC_EACH (spot, pairing->blind_spots)
        observed.from_ns = MAX(observed.from_ns, spot->end_ns);
    VEC_EACH (timeline, pairing->timelines)
        observed.to_ns = MIN(observed.to_ns, timeline->worker.last_ns);
    return observed;
}

/* A waker can outlive its task, so a wake means nothing unless the task is known to be alive. */
static void check_if_stuck(struct pairing *pairing, const struct task_state *state,
                           struct observed_period observed)
{
    const struct task *task = &state->task;
    int64_t woken_ns = state->woken_ns;
    int64_t until_ns = task->end_ns != NULL_INT ? task->end_ns : pairing->process.end_ns;
    bool in_open_poll = state->was_polled && state->last_poll_end_ns == NULL_INT;
    if (woken_ns == NULL_INT || until_ns - woken_ns < SECOND || in_open_poll)
        return;
    int64_t seen_alive_ns = MAX(MAX(task->spawn_ns, state->last_poll_end_ns),
                                task->end_ns != NULL_INT ? woken_ns : NULL_INT);
    bool maybe_lost = !capture_has(pairing->capture, FEATURE_TASK_ENDS) ||
                      seen_alive_ns == NULL_INT || seen_alive_ns < observed.from_ns ||
                      observed.to_ns - woken_ns < SECOND;
    VEC_PUSH(pairing->model->stuck_tasks, .process_id = task->process_id, .task_id = task->task_id,
             .start_ns = woken_ns, .dur_ns = until_ns - woken_ns, .maybe_lost = (int8_t)maybe_lost);
}

struct listing {
    struct pairing *pairing;
    struct observed_period observed;
};

static void add_task(int64_t recorded_id, uint32_t number, void *context)
{
    const struct listing *listing = context;
    struct pairing *pairing = listing->pairing;
    const struct task_state *state = &pairing->tasks.items[number - 1];
    VEC_ADD(pairing->model->tasks, state->task);
    if (!capture_has(pairing->capture, FEATURE_POLLS))
        return;
    check_if_stuck(pairing, state, listing->observed);
    if (state->woken_ns != NULL_INT && state->task.end_ns == NULL_INT)
        VEC_PUSH(pairing->model->last_wakes, .process_id = state->task.process_id,
                 .task_id = state->task.task_id, .ts_ns = state->woken_ns,
                 .waker_task_id = state->waker_task_id);
}

static void add_tasks(struct pairing *pairing)
{
    /* Tasks end on workers, so with the workers' events recorded, no ends means that none ended. */
    if (capture_has(pairing->capture, FEATURE_TASKS) &&
        capture_has(pairing->capture, FEATURE_POLLS))
        capture_note_feature(pairing->capture, FEATURE_TASK_ENDS);
    VEC_RESERVE(pairing->model->tasks, pairing->tasks.count);
    id_map_visit(&pairing->task_numbers, add_task,
                 &(struct listing){pairing, find_observed_period(pairing)});
}

void forget_tasks(struct pairing *pairing)
{
    VEC_SCAN (state, pairing->tasks) {
        if (state->task.recorded_id < LARGEST_SERIAL_ID)
            pairing->last_task = MAX(pairing->last_task, state->task.recorded_id);
    }
    VEC_RELEASE(pairing->tasks);
    id_map_release(&pairing->task_numbers);
}

/* A task may be named by nothing but a span. */
static void add_task_of_span(int64_t recorded_id, uint32_t value, void *pairing)
{
    task_state_of(pairing, recorded_id);
}

void pair_tasks(struct pairing *pairing)
{
    id_map_visit(&pairing->tasks_of_spans, add_task_of_span, pairing);
    name_tasks(pairing);
    add_tasks(pairing);
    forget_tasks(pairing);
}

#include "base/sort.h"
#include "derive/pair/pairing.h"

static const struct readiness not_ready = {NULL_INT, NULL_INT};

struct task_state *task_state_of(struct pairing *pairing, int64_t recorded_id)
{
    if (recorded_id == NULL_INT)
        return NULL;
    uint32_t number = map_get(&pairing->task_numbers, (uint64_t)recorded_id);
    if (number)
        return &pairing->tasks.items[number - 1];
    struct task task = {
        .task_id = (int64_t)((uint64_t)recorded_id + (uint64_t)pairing->shift.task),
        .recorded_id = recorded_id,
        .process_id = pairing->process.process_id,
        .spawn_ns = NULL_INT,
        .end_ns = NULL_INT,
    };
    VEC_PUSH(pairing->tasks, task, .last_poll_end_ns = NULL_INT, .earliest = not_ready,
             .earliest_by_self = not_ready, .earliest_since_poll = not_ready);
    map_put(&pairing->task_numbers, (uint64_t)recorded_id, (uint32_t)pairing->tasks.count);
    return VEC_LAST(pairing->tasks);
}

int64_t shifted_task(struct pairing *pairing, int64_t recorded_id)
{
    const struct task_state *state = task_state_of(pairing, recorded_id);
    return state ? state->task.task_id : NULL_INT;
}

void note_spawns_and_ends(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    VEC_SORT(capture->task_events, ts_ns);
    VEC_EACH (event, capture->task_events) {
        struct task_state *state = task_state_of(pairing, event->task_id);
        if (!state)
            continue;
        capture_note_feature(capture, FEATURE_TASKS);
        if (!event->is_spawn) {
            state->task.end_ns = event->ts_ns;
            capture_note_feature(capture, FEATURE_TASK_ENDS);
        } else if (state->task.spawn_ns == NULL_INT) {
            state->task.spawn_ns = event->ts_ns;
            state->task.spawn_loc = event->spawn_loc;
        }
    }
    VEC_RELEASE(capture->task_events);
}

void add_tasks(struct pairing *pairing)
{
    struct model *model = pairing->model;
    /* Tasks end on workers, so with the workers' events recorded, no ends means that none ended. */
    if (capture_has(pairing->capture, FEATURE_TASKS) &&
        capture_has(pairing->capture, FEATURE_POLLS))
        capture_note_feature(pairing->capture, FEATURE_TASK_ENDS);
    VEC_RESERVE(model->tasks, pairing->tasks.count);
    VEC_EACH (state, pairing->tasks)
        VEC_ADD(model->tasks, state->task);
}

/*
 * A poll holds its delay and its waker, but not the wake itself. The wake is usually at the start
 * of the delay. It is earlier if it came during the task's last poll, and a little to either side
 * if the runtime measured the delay. So this takes the waker's nearest wake to the delay's start.
 */
#include "export/perfetto/wakes.h"

#include "containers/id_map.h"

/* How many of the task's wakes are tried from before the time at which it was ready. */
enum { EARLIER_WAKES_TRIED = 32 };

/* Each task's wakes so far, as a chain of their numbers from the latest back. */
struct wake_chains {
    struct id_map latest;
    VEC(uint32_t) previous;
};

static void take_wakes_until(struct wake_chains *chains, const struct model *model,
                             const struct poll *poll)
{
    VEC_EACH_FROM (wake, model->wakes, chains->previous.count) {
        if (wake->process_id != poll->process_id ? wake->process_id > poll->process_id
                                                 : wake->ts_ns > poll->start_ns)
            return;
        uint32_t *latest = id_map_at(&chains->latest, wake->task_id);
        VEC_ADD(chains->previous, *latest);
        *latest = (uint32_t)chains->previous.count;
    }
}

static uint32_t nearest_wake(const struct wake_chains *chains, const struct model *model,
                             const struct poll *poll)
{
    const struct process *process = model_process(model, poll->process_id);
    int64_t ready_ns = poll->start_ns - poll->delay_ns, least_distance = INT64_MAX;
    if (!process || (poll->ready_by != READY_BY_WAKE && poll->ready_by != READY_BY_SELF) ||
        ready_ns < process->from_ns)
        return 0;
    uint32_t nearest = 0, earlier = 0;
    for (uint32_t number = id_map_get(&chains->latest, poll->task_id);
         number && earlier < EARLIER_WAKES_TRIED; number = chains->previous.items[number - 1]) {
        const struct wake *wake = &model->wakes.items[number - 1];
        if (ready_ns - wake->ts_ns > least_distance)
            break;
        earlier += wake->ts_ns < ready_ns;
        if (wake->waker_task_id == poll->waker_task_id) {
            nearest = number;
            least_distance = MAX(wake->ts_ns - ready_ns, ready_ns - wake->ts_ns);
        }
    }
    return nearest;
}

/* One sweep through both tables, which are in the order of time. */
uint32_t *wakes_by_poll(const struct model *model)
{
    uint32_t *numbers = mem_zeroed(model->polls.count + 1, sizeof *numbers);
    struct wake_chains chains = {0};
    VEC_RESERVE(chains.previous, model->wakes.count);
    VEC_SCAN (poll, model->polls) {
        take_wakes_until(&chains, model, poll);
        numbers[poll - model->polls.items] = nearest_wake(&chains, model, poll);
    }
    id_map_release(&chains.latest);
    VEC_RELEASE(chains.previous);
    return numbers;
}

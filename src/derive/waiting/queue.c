#include "derive/waiting/queue.h"

#include "containers/sort.h"

#include <math.h>

/* The ends of awaits in order, each with the weight of all up to it. */
typedef VEC(struct ending {
    int64_t ts_ns;
    double so_far;
}) endings;

static double weight_of(const struct study *study, const struct await *await)
{
    return study->requests.items[await->request].weight;
}

static endings list_endings(const struct study *study, const await_list *awaits)
{
    endings all = {0};
    VEC_EACH (await, *awaits)
        VEC_PUSH(all, END_NS(*await), weight_of(study, *await));
    VEC_SORT(all, ts_ns);
    for (size_t i = 1; i < all.count; i++)
        all.items[i].so_far += all.items[i - 1].so_far;
    return all;
}

static double ended_by(const endings *all, int64_t ts_ns)
{
    size_t count = VEC_COUNT_BELOW(*all, ts_ns, ts_ns + 1);
    return count ? all->items[count - 1].so_far : 0;
}

/* For each await, how many were waiting as it began, and then its duration. */
static keyed_vec list_ahead(const struct study *study, const await_list *awaits)
{
    endings ends = list_endings(study, awaits);
    keyed_vec ahead = {0};
    double begun = 0;
    VEC_EACH (await, *awaits) {
        VEC_PUSH(ahead, llround(begun - ended_by(&ends, (*await)->start_ns)),
                 (uint64_t)(*await)->dur_ns);
        begun += weight_of(study, *await);
    }
    VEC_RELEASE(ends);
    sort_keyed(ahead.items, ahead.count);
    return ahead;
}

int64_t queue_length(const struct study *study, const await_list *awaits)
{
    keyed_vec ahead = list_ahead(study, awaits);
    int64_t longest = VEC_LAST(ahead)->key + llround(weight_of(study, *VEC_LAST(*awaits)));
    VEC_RELEASE(ahead);
    /* A sample's weights can add up to more tasks than there are. */
    return study->tasks.count > 0 ? MIN(longest, (int64_t)study->tasks.count) : longest;
}

static int64_t duration_among(const keyed_vec *ahead, size_t first, size_t end, double q)
{
    value_list durations = {0};
    for (size_t i = first; i < end; i++)
        VEC_ADD(durations, (int64_t)ahead->items[i].value);
    int64_t found = quantile_of(&durations, q);
    VEC_RELEASE(durations);
    return found;
}

/* Side by side, short ones overtake long ones. In turn, few do. */
static bool end_in_order(const await_list *awaits)
{
    size_t overtaking = 0;
    int64_t latest_ns = NULL_INT;
    VEC_EACH (await, *awaits) {
        overtaking += END_NS(*await) + (*await)->dur_ns / 2 < latest_ns;
        latest_ns = MAX(latest_ns, END_NS(*await));
    }
    return overtaking * 5 <= awaits->count;
}

int64_t service_time(const struct study *study, const await_list *awaits)
{
    keyed_vec ahead = list_ahead(study, awaits);
    size_t alone = VEC_COUNT_BELOW(ahead, key, ahead.items[0].key + 1);
    size_t crowded = VEC_COUNT_BELOW(ahead, key, (VEC_LAST(ahead)->key + 1) / 2);
    int64_t alone_ns = duration_among(&ahead, 0, alone, 0.5);
    bool grows = VEC_LAST(ahead)->key >= 3 && crowded >= alone &&
                 duration_among(&ahead, crowded, ahead.count, 0.1) * 2 >= 3 * alone_ns &&
                 duration_among(&ahead, crowded, ahead.count, 0.5) >= 2 * alone_ns;
    VEC_RELEASE(ahead);
    return grows && end_in_order(awaits) ? alone_ns : NULL_INT;
}

int64_t servers(const struct study *study, const await_list *awaits, int64_t service_ns)
{
    endings ends = list_endings(study, awaits);
    double served = 0, queued_ns = 0;
    VEC_EACH (await, *awaits) {
        if ((*await)->dur_ns < 2 * service_ns)
            continue;
        served += ended_by(&ends, END_NS(*await)) - ended_by(&ends, (*await)->start_ns);
        queued_ns += (double)(*await)->dur_ns;
    }
    VEC_RELEASE(ends);
    return queued_ns > 0 ? llround(served * (double)service_ns / queued_ns) : NULL_INT;
}

int64_t permits(const struct study *study, const await_list *awaits)
{
    endings ends = list_endings(study, awaits);
    double served = 0, turns = 0;
    VEC_EACH (await, *awaits) {
        if ((*await)->peer_turns < 2)
            continue;
        served += ended_by(&ends, END_NS(*await)) - ended_by(&ends, (*await)->start_ns);
        /* On average, half of the first turn lies before the await. */
        turns += (double)(*await)->peer_turns - 0.5;
    }
    VEC_RELEASE(ends);
    return turns > 0 ? MAX(llround(served / turns), 1) : NULL_INT;
}

bool served_others(const struct study *study, const struct await *await)
{
    enum { MOST_POLLS_READ = 5000 };
    const struct turn *turn = &await->main_turn;
    const struct task *waiter =
        model_task(study->model, study->requests.items[await->request].request.task_id);
    struct poll_list history = history_of(study->histories, turn->task_id);
    const struct poll *first = poll_at(history, polls_before(history, turn->start_ns));
    const struct poll *last = poll_at(history, polls_before(history, turn->end_ns) - 1);
    if (!first || !last || !waiter)
        return false;
    for (const struct poll *poll = first; poll < last && poll - first < MOST_POLLS_READ; poll++) {
        const struct task *woken =
            poll->waker_task_id == turn->task_id && poll->task_id != turn->task_id
                ? model_task(study->model, poll->task_id)
                : NULL;
        if (woken && woken->spawn_loc == waiter->spawn_loc && poll_ready_ns(poll) >= turn->start_ns)
            return true;
    }
    return false;
}

int64_t busy_time(const struct study *study, int64_t task_id)
{
    const struct process *process = study->group->process;
    struct poll_list history = history_of(study->histories, task_id);
    int64_t busy_ns = 0;
    for (size_t i = 0; i < history.count; i++) {
        const struct poll *poll = poll_at(history, i);
        bool was_idle = i == 0 || woken_by(study->histories, poll) == WOKEN_BY_TASK;
        int64_t start_ns = was_idle ? poll_ready_ns(poll) : END_NS(poll_at(history, i - 1));
        busy_ns += overlap_ns(start_ns, END_NS(poll), process->from_ns, process->to_ns);
    }
    return busy_ns;
}

static size_t first_sample_from(const struct model *model, row_id process_id, int64_t ts_ns)
{
    size_t low = 0;
    for (size_t high = model->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct sample *sample = &model->samples.items[middle];
        if (sample->process_id != process_id ? sample->process_id < process_id
                                             : sample->ts_ns < ts_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

row_id stack_during(const struct study *study, const struct turn *turn)
{
    const struct model *model = study->model;
    row_id process_id = study->group->process->process_id, commonest = turn->waking_stack_id;
    struct map counts = {0}; /* by site */
    uint32_t most = 0;
    VEC_EACH_FROM (sample, model->samples, first_sample_from(model, process_id, turn->start_ns)) {
        if (sample->process_id != process_id || sample->ts_ns > turn->end_ns)
            break;
        if (sample->source != SOURCE_CPU || sample->task_id != turn->task_id || !sample->stack_id)
            continue;
        uint64_t site = site_of(model, sample->stack_id);
        uint32_t count = map_get(&counts, site) + 1;
        map_put(&counts, site, count);
        commonest = count > most ? sample->stack_id : commonest;
        most = MAX(most, count);
    }
    map_release(&counts);
    return commonest;
}

/*
 * A context-switch sample says when a thread left the CPU, but not when it came back. There are
 * three bounds: the thread's next sample, the end of its poll, and the wall time less the CPU time
 * of its active period. The least of these is off_cpu_ns.
 */
#include "derive/why.h"

/* A wall sample names its own task, which need not be the one that its worker was running. */
static bool can_be_of(const struct sample *sample, int64_t task_id)
{
    return sample->source != SOURCE_WALL || sample->task_id == task_id;
}

/* Where workers are CPUs, a context switch comes after a poll, and is not part of it. */
static bool ends_poll(const struct model *model, const struct sample *sample)
{
    return sample->source == SOURCE_SCHED && shares_workers(model, sample->process_id);
}

static void find_open_poll_stacks(struct model *model)
{
    struct map open_by_worker = {0};
    for (size_t i = 0; i < model->open_polls.count; i++)
        map_put(&open_by_worker, (uint32_t)model->open_polls.items[i].worker_id, (uint32_t)i + 1);
    VEC_EACH (sample, model->samples) {
        uint32_t number = map_get(&open_by_worker, (uint32_t)sample->worker_id);
        struct open_poll *open = number ? &model->open_polls.items[number - 1] : NULL;
        if (open && sample->ts_ns >= open->start_ns && can_be_of(sample, open->task_id))
            open->stack_id = sample->stack_id;
    }
    map_release(&open_by_worker);
}

/* Adds the polls from `next` on that start by the sample's time. Returns the one after those. */
static size_t add_polls_until(struct tracks *tracks, const struct model *model, size_t next,
                              const struct sample *sample)
{
    VEC_EACH_FROM (poll, model->polls, next) {
        if (sample && poll_starts_after(poll, sample->process_id, sample->ts_ns))
            return (size_t)(poll - model->polls.items);
        PREFETCH_PAST(poll);
        tracks_add_poll(tracks, model, poll);
    }
    return model->polls.count;
}

/* Samples and polls are in time order, so only its track's latest poll can hold a sample. */
void place_samples_in_polls(struct model *model, struct tracks *tracks)
{
    size_t next = 0;
    tracks_init_without_polls(tracks, model);
    VEC_EACH (sample, model->samples) {
        next = add_polls_until(tracks, model, next, sample);
        const struct poll *poll = track_last_poll(track_of(tracks, sample->worker_id), model);
        if (poll && END_NS(poll) >= sample->ts_ns && can_be_of(sample, poll->task_id) &&
            !ends_poll(model, sample)) {
            sample->poll_id = poll->poll_id;
            sample->task_id = poll->task_id;
        }
    }
    add_polls_until(tracks, model, next, NULL);
    tracks_finish(tracks, model);
}

static void mark_preemptions(struct model *model)
{
    VEC_EACH (sample, model->samples) {
        if (sample->source == SOURCE_SCHED) {
            const struct stack *stack = model_stack(model, sample->stack_id);
            sample->preempted = (int8_t)(stack && stack->is_preemption);
        }
    }
}

static void bound_by_next_sample(struct model *model)
{
    int64_t *next_on_thread = mem_zeroed(model->threads.count + 1, sizeof *next_on_thread);
    for (size_t i = model->samples.count; i-- > 0;) {
        struct sample *sample = &model->samples.items[i];
        int64_t *next = &next_on_thread[sample->thread_id];
        if (sample->source == SOURCE_SCHED && sample->poll_id) {
            int64_t back_ns = END_NS(model_poll(model, sample->poll_id));
            sample->off_cpu_ns = (*next ? MIN(*next, back_ns) : back_ns) - sample->ts_ns;
        }
        if (sample->thread_id)
            *next = sample->ts_ns;
    }
    mem_free(next_on_thread);
}

/* The enclosing active period, if the sample has time to bound and the period can bound it. */
static const struct active *bounding_period(const struct tracks *tracks,
                                            const struct sample *sample)
{
    if (sample->off_cpu_ns == NULL_INT)
        return NULL;
    const struct active *active =
        track_active_at(track_of(tracks, sample->worker_id), sample->ts_ns);
    return active && active->cpu_ns != NULL_INT ? active : NULL;
}

static int64_t time_off_cpu(const struct active *active)
{
    return MAX(active->dur_ns - active->cpu_ns, 0);
}

static void bound_by_cpu_clock(struct model *model, const struct tracks *tracks)
{
    int64_t *claimed = mem_zeroed(model->actives.count, sizeof *claimed);
    VEC_EACH (sample, model->samples) {
        const struct active *active = bounding_period(tracks, sample);
        if (active) {
            sample->off_cpu_ns = MIN(sample->off_cpu_ns, time_off_cpu(active));
            claimed[active - model->actives.items] += sample->off_cpu_ns;
        }
    }
    VEC_EACH (sample, model->samples) {
        const struct active *active = bounding_period(tracks, sample);
        int64_t total = active ? claimed[active - model->actives.items] : 0;
        if (active && total > time_off_cpu(active))
            sample->off_cpu_ns = (int64_t)((double)sample->off_cpu_ns *
                                           (double)time_off_cpu(active) / (double)total);
    }
    mem_free(claimed);
}

/* `next` is the thread's next poll, or NULL. */
static void measure_switch(const struct model *model, struct sample *sample,
                           const struct poll *next)
{
    const struct task *task = model_task(model, sample->task_id);
    int64_t back_ns = model_process(model, sample->process_id)->end_ns;
    if (next && next->ready_by)
        sample->preempted = (int8_t)(next->ready_by == READY_BY_YIELD);
    if (next)
        back_ns = next->start_ns - (sample->preempted ? 0 : MAX(next->delay_ns, 0));
    else if (task && task->end_ns != NULL_INT)
        back_ns = sample->ts_ns;
    if (task && !(next && next->unmeasured == UNMEASURED_LOST_EVENTS))
        sample->off_cpu_ns = MAX(back_ns - sample->ts_ns, 0);
}

/* A switch that ends a poll needs no bound: it lasts until the thread is woken, or runs again. */
void measure_switches_between_polls(struct model *model)
{
    struct map next_polls = {0}; /* by task */
    size_t polls = model->polls.count;
    for (size_t i = model->samples.count; i-- > 0;) {
        struct sample *sample = &model->samples.items[i];
        if (!ends_poll(model, sample))
            continue;
        for (; polls > 0 &&
               poll_starts_after(&model->polls.items[polls - 1], sample->process_id, sample->ts_ns);
             polls--)
            map_put(&next_polls, (uint64_t)model->polls.items[polls - 1].task_id, (uint32_t)polls);
        uint32_t number = map_get(&next_polls, (uint64_t)sample->task_id);
        measure_switch(model, sample, number ? &model->polls.items[number - 1] : NULL);
    }
    map_release(&next_polls);
}

void bound_off_cpu_time(struct model *model, const struct tracks *tracks)
{
    mark_preemptions(model);
    find_open_poll_stacks(model);
    bound_by_next_sample(model);
    bound_by_cpu_clock(model, tracks);
}

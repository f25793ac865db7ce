/*
 * A poll is given a reason only when the evidence covers more than half of it.
 * One CPU sample in a 50 ms poll, for instance, does not make it a busy one.
 */
#include "derive/why.h"

#include "containers/sort.h"

#include <assert.h>

/* The samples of one poll: values are their rows. */
typedef SLICE(const struct keyed) poll_samples;

struct evidence {
    int64_t blocked_ns, preempted_ns;
    int64_t unexplained_ns; /* switches whose stacks show neither */
    int64_t cpu_samples;
    int64_t cpu_period_ns; /* NULL_INT unless CPU samples were taken of this worker */
    bool sees_every_switch;
    const struct active *active; /* with a known CPU time, or NULL */
};

static keyed_vec samples_by_poll(const struct model *model)
{
    keyed_vec sorted = {0};
    for (size_t i = 0; i < model->samples.count; i++) {
        if (model->samples.items[i].poll_id)
            VEC_PUSH(sorted, model->samples.items[i].poll_id, i);
    }
    sort_keyed(sorted.items, sorted.count);
    return sorted;
}

/* The run of equal keys that starts at *next, which is moved past it. */
static poll_samples take_group(const keyed_vec *sorted, size_t *next)
{
    assert(*next < sorted->count);
    poll_samples group = {&sorted->items[*next], 0};
    while (*next < sorted->count && sorted->items[*next].key == group.items->key) {
        ++*next;
        group.count++;
    }
    return group;
}

static enum why why_of_sample(const struct model *model, const struct sample *sample)
{
    if (sample->source != SOURCE_SCHED)
        return sample->source == SOURCE_CPU ? WHY_ON_CPU : WHY_UNKNOWN;
    if (sample->preempted > 0)
        return WHY_PREEMPTED;
    const struct stack *stack = model_stack(model, sample->stack_id);
    return stack && (stack->syscall || stack->blocker_frame_id) ? WHY_BLOCKED : WHY_OFF_CPU;
}

static void weigh_samples(const struct model *model, poll_samples group, struct evidence *evidence)
{
    VEC_EACH (entry, group) {
        const struct sample *sample = &model->samples.items[entry->value];
        enum why why = why_of_sample(model, sample);
        evidence->cpu_samples += why == WHY_ON_CPU;
        if (why == WHY_BLOCKED)
            evidence->blocked_ns += sample->off_cpu_ns;
        else if (why == WHY_PREEMPTED)
            evidence->preempted_ns += sample->off_cpu_ns;
        else if (why == WHY_OFF_CPU)
            evidence->unexplained_ns += sample->off_cpu_ns;
    }
}

static enum why judge_by_cpu_samples(int64_t dur_ns, const struct evidence *evidence)
{
    if (evidence->cpu_period_ns == NULL_INT)
        return WHY_UNKNOWN;
    int64_t expected = dur_ns < evidence->cpu_period_ns ? 0 : dur_ns / evidence->cpu_period_ns;
    if (evidence->cpu_samples * 2 >= expected &&
        (evidence->cpu_samples >= 2 || evidence->sees_every_switch))
        return WHY_ON_CPU;
    return expected >= 3 && evidence->cpu_samples * 4 <= expected ? WHY_OFF_CPU : WHY_UNKNOWN;
}

static enum why judge(int64_t dur_ns, const struct evidence *evidence)
{
    int64_t half = dur_ns / 2;
    int64_t away_ns = evidence->blocked_ns + evidence->preempted_ns + evidence->unexplained_ns;
    if (away_ns > half) {
        if (evidence->unexplained_ns > MAX(evidence->blocked_ns, evidence->preempted_ns))
            return WHY_OFF_CPU;
        if (evidence->blocked_ns >= evidence->preempted_ns)
            return WHY_BLOCKED;
        /* A poll that would be this long on an idle machine is not the machine's fault. */
        bool is_long_anyway = dur_ns - away_ns >= SHORTEST_STALL_NS && evidence->cpu_samples > 0 &&
                              evidence->sees_every_switch;
        return is_long_anyway ? WHY_ON_CPU : WHY_PREEMPTED;
    }
    const struct active *active = evidence->active;
    if (active && active->dur_ns - active->cpu_ns <= half)
        return WHY_ON_CPU;
    if (active && active->cpu_ns < half)
        return WHY_OFF_CPU;
    return judge_by_cpu_samples(dur_ns, evidence);
}

/* What holds for every poll of each track. The caller frees it. */
static struct evidence *evidence_by_track(const struct model *model, const struct tracks *tracks)
{
    struct evidence *surveys = mem_zeroed(tracks->all.count, sizeof *surveys);
    for (size_t i = 0; i < tracks->all.count; i++)
        surveys[i].cpu_period_ns = NULL_INT;
    VEC_EACH (sample, model->samples) {
        const struct track *track = track_of(tracks, sample->worker_id);
        if (!track)
            continue;
        struct evidence *survey = &surveys[track - tracks->all.items];
        const struct process *process = model_process(model, sample->process_id);
        if (sample->source == SOURCE_CPU)
            survey->cpu_period_ns = process->cpu_period_ns;
        else if (sample->source == SOURCE_SCHED)
            survey->sees_every_switch = process->switches_per_sample <= 1;
    }
    return surveys;
}

/* Polls come in time order, so *next only moves forward. */
static const struct active *enclosing_period(const struct track *track, size_t *next,
                                             const struct poll *poll)
{
    while (*next < track->actives.count && END_NS(&track->actives.items[*next]) < END_NS(poll))
        ++*next;
    if (*next == track->actives.count)
        return NULL;
    const struct active *active = &track->actives.items[*next];
    return active->start_ns <= poll->start_ns && active->cpu_ns != NULL_INT ? active : NULL;
}

void judge_polls(struct model *model, const struct tracks *tracks)
{
    struct evidence *surveys = evidence_by_track(model, tracks);
    size_t *next_active = mem_zeroed(tracks->all.count, sizeof *next_active);
    keyed_vec sorted = samples_by_poll(model);
    size_t next_sample = 0;
    VEC_SCAN (poll, model->polls) {
        const struct track *track = track_of(tracks, poll->worker_id);
        struct evidence evidence = surveys[track - tracks->all.items];
        evidence.active = enclosing_period(track, &next_active[track - tracks->all.items], poll);
        if (next_sample < sorted.count && sorted.items[next_sample].key == poll->poll_id)
            weigh_samples(model, take_group(&sorted, &next_sample), &evidence);
        poll->why = (label)judge(poll->dur_ns, &evidence);
    }
    VEC_RELEASE(sorted);
    mem_free(next_active);
    mem_free(surveys);
}

/* A stack that could be the one shown for a long poll, with the weight of its samples. */
struct weighted_stack {
    int64_t function; /* the blamed one: a hot loop has many stacks but one function */
    int64_t stack_id;
    int64_t weight;
};

typedef VEC(struct weighted_stack) weighted_stacks;

static int64_t blamed_function(const struct model *model, const struct stack *stack)
{
    row_id frame_id = stack->own_frame_id ? stack->own_frame_id : stack->trigger_frame_id;
    const struct frame *frame = model_frame(model, frame_id);
    return frame ? frame->symbol : 0;
}

static void collect_candidates(const struct model *model, const struct poll *poll,
                               poll_samples group, weighted_stacks *candidates)
{
    enum why wanted = poll->why == WHY_UNKNOWN ? WHY_ON_CPU : poll->why;
    candidates->count = 0;
    VEC_EACH (entry, group) {
        const struct sample *sample = &model->samples.items[entry->value];
        const struct stack *stack = model_stack(model, sample->stack_id);
        if (stack && why_of_sample(model, sample) == wanted)
            VEC_PUSH(*candidates, blamed_function(model, stack), stack->stack_id,
                     MAX(sample->off_cpu_ns, 1));
    }
}

/*
 * Ties go to the lower stack id. `function` is a string id, which can vary with the order of
 * reading, so it must not break ties.
 */
static bool is_heavier(struct weighted_stack a, struct weighted_stack b)
{
    return a.weight > b.weight || (a.weight == b.weight && a.stack_id < b.stack_id);
}

/* The heaviest stack of the heaviest function. */
static row_id heaviest_stack(weighted_stacks *candidates)
{
    VEC_SORT(*candidates, stack_id);
    VEC_SORT(*candidates, function);
    struct weighted_stack winner = {0}, function = {0}, best_stack = {0}, stack = {0};
    VEC_EACH (candidate, *candidates) {
        if (candidate->function != function.function)
            function = best_stack = (struct weighted_stack){.function = candidate->function};
        if (candidate->stack_id != stack.stack_id)
            stack = (struct weighted_stack){.stack_id = candidate->stack_id};
        stack.weight += candidate->weight;
        function.weight += candidate->weight;
        if (is_heavier(stack, best_stack))
            best_stack = stack;
        function.stack_id = best_stack.stack_id;
        if (is_heavier(function, winner))
            winner = function;
    }
    return (row_id)winner.stack_id;
}

void choose_poll_stacks(struct model *model)
{
    keyed_vec sorted = samples_by_poll(model);
    weighted_stacks candidates = {0};
    for (size_t next = 0; next < sorted.count;) {
        poll_samples group = take_group(&sorted, &next);
        struct poll *poll = model_poll(model, (row_id)group.items->key);
        if (poll) {
            collect_candidates(model, poll, group, &candidates);
            *id_map_at(&model->asides[ASIDE_why_stack_id], poll->poll_id) =
                heaviest_stack(&candidates);
        }
    }
    VEC_RELEASE(candidates);
    VEC_RELEASE(sorted);
}

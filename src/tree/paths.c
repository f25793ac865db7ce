#include "tree/paths.h"

#include "containers/map.h"
#include "text/suggest.h"
#include "text/text.h"

/* Past this, callers in the middle of a path are left out, so that no recursion is quadratic. */
enum { DEEPEST_CALL_PATH = 512 };

const char *const path_source_names[] = {"calls",       "cpu",   "wall",    "blocked", "task_dumps",
                                         "allocations", "other", "waiting", NULL};

static const struct {
    const char *noun, *feature;
} descriptions[] = {
    [PATHS_CALLS] = {"calls", "calls"},
    [PATHS_CPU] = {"CPU samples", "cpu_samples"},
    [PATHS_WALL] = {"wall samples", "wall_samples"},
    [PATHS_BLOCKED] = {"context switches", "sched_samples"},
    [PATHS_TASK_DUMPS] = {"task dumps", "task_dumps"},
    [PATHS_ALLOCATIONS] = {"sampled allocations", "allocations"},
    [PATHS_OTHER] = {"samples", NULL},
    [PATHS_WAITING] = {"samples of waiting", "polls"},
};

const char *path_source_noun(enum path_source source)
{
    return descriptions[source].noun;
}

const char *path_source_feature(enum path_source source)
{
    return descriptions[source].feature;
}

static bool is_of_source(const struct sample *sample, enum path_source source)
{
    static const label sources[] = {
        [PATHS_CPU] = SOURCE_CPU,       [PATHS_WALL] = SOURCE_WALL,
        [PATHS_BLOCKED] = SOURCE_SCHED, [PATHS_TASK_DUMPS] = SOURCE_TASK_DUMP,
        [PATHS_OTHER] = SOURCE_OTHER,   [PATHS_WAITING] = SOURCE_OTHER};
    /* Where there are polls, a switch outside a poll is idleness, unless the switch ends a poll. */
    bool is_idle = source == PATHS_BLOCKED &&
                   (sample->preempted > 0 ||
                    (sample->worker_id != NULL_SMALL && sample->off_cpu_ns == NULL_INT));
    return sample->source == sources[source] && !is_idle;
}

void add_waits_as_switches(struct model *model)
{
    if (model_has_recorded(model, 0, path_source_feature(PATHS_BLOCKED)))
        return;
    VEC_EACH (wait, model->waits) {
        const struct process *process = model_process(model, wait->process_id);
        const struct task *task = model_task(model, wait->task_id);
        if (wait->stack_id && process->preemptive == 1 && task && task->is_internal != 1)
            VEC_PUSH(model->samples, .process_id = wait->process_id, .ts_ns = wait->start_ns,
                     .source = SOURCE_SCHED, .worker_id = NULL_SMALL, .task_id = wait->task_id,
                     .stack_id = wait->stack_id, .weight = 1,
                     .off_cpu_ns = overlap_ns(wait->start_ns, END_NS(wait), process->from_ns,
                                              process->to_ns));
    }
}

/* Sets the query's event, if it has none, to the commonest of the source. */
static bool has_samples(struct path_query *query, enum path_source source,
                        const struct model *model)
{
    struct map counts = {0};
    const struct sample *best = NULL;
    VEC_EACH (sample, model->samples) {
        if (!is_of_source(sample, source) ||
            (query->event && !text_equal(model_text(model, sample->event), query->event)))
            continue;
        map_increment(&counts, sample->event);
        if (!best || map_get(&counts, sample->event) > map_get(&counts, best->event))
            best = sample;
    }
    map_release(&counts);
    if (best)
        query->event = model_text(model, best->event);
    return best;
}

static bool has_paths(struct path_query *query, enum path_source source, const struct model *model)
{
    if (source == PATHS_CALLS || source == PATHS_ALLOCATIONS)
        return !query->event &&
               (source == PATHS_CALLS ? model->calls.count : model->allocations.count) > 0;
    return has_samples(query, source, model);
}

bool path_query_has_periods(const struct path_query *query, const struct model *model)
{
    VEC_EACH (sample, model->samples) {
        if (sample->weight > 1 && query->event && path_query_takes(query, model, sample))
            return true;
    }
    return false;
}

static bool is_clock(const char *event)
{
    return event && (text_starts_with(event, "cpu-clock") || text_starts_with(event, "task-clock"));
}

/* The time that a CPU sample without a period of its own stands for, or 0. */
static int64_t implied_period_ns(const struct model *model, const struct sample *sample)
{
    const struct process *process = model_process(model, sample->process_id);
    return sample->weight == 1 && process ? MAX(process->cpu_period_ns, 0) : 0;
}

/* Samples measure time if they have periods from a perf clock, or if each implies a period. */
static enum unit unit_of(const struct model *model, const struct path_query *query)
{
    enum path_source source = query->source;
    if (source == PATHS_CALLS || (source == PATHS_BLOCKED && model->polls.count > 0) ||
        (source == PATHS_OTHER && query->event && text_starts_with(query->event, OFF_CPU_EVENT)))
        return UNIT_NS;
    if (is_clock(query->event) && path_query_has_periods(query, model))
        return UNIT_NS;
    if (source != PATHS_CPU)
        return source == PATHS_ALLOCATIONS ? UNIT_BYTES : UNIT_NONE;
    VEC_EACH (sample, model->samples) {
        if (sample->source == SOURCE_CPU && !implied_period_ns(model, sample))
            return UNIT_NONE;
    }
    return UNIT_NS;
}

static bool fail_without_paths(enum path_source source, const struct model *model,
                               struct error *err)
{
    const char *feature = path_source_feature(source ? source : PATHS_CPU);
    const char *advice = model_remedy(model, feature);
    if (model_has_recorded(model, 0, feature))
        advice = source == PATHS_BLOCKED
                     ? "every switch is idleness, a preemption, or outside the window"
                     : "those that were recorded lie outside the window";
    return FAIL(err, STATUS_USAGE, "the input has no stacks of %s%s; %s",
                source ? "source " : "any kind", source ? path_source_names[source - 1] : "",
                advice ? advice : "'t9 analyze' says what was recorded");
}

bool path_query_resolve(struct path_query *query, const struct model *model, struct error *err)
{
    if (query->source == PATHS_WAITING) {
        query->unit = UNIT_NS;
        return !query->event || FAIL(err, STATUS_USAGE, "source waiting has no events");
    }
    for (enum path_source source = PATHS_CALLS; source <= PATHS_OTHER; source++) {
        if ((!query->source || query->source == source) && has_paths(query, source, model)) {
            query->source = source;
            query->unit = unit_of(model, query);
            return true;
        }
    }
    struct suggestion suggestion = {.typed = query->event};
    VEC_EACH (stat, model->stack_stats) {
        if (query->event && stat->event)
            suggestion_offer(&suggestion, model_text(model, stat->event));
    }
    if (query->event && !text_equal(suggestion.best, query->event))
        return suggestion_fail(&suggestion, "event", err);
    if (query->event && query->source)
        return FAIL(err, STATUS_USAGE, "event '%s' has no stacks of source %s", query->event,
                    path_source_names[query->source - 1]);
    return fail_without_paths(query->source, model, err);
}

bool path_query_takes(const struct path_query *query, const struct model *model,
                      const struct sample *sample)
{
    return is_of_source(sample, query->source) &&
           text_equal(model_text(model, sample->event), query->event);
}

int64_t path_query_weight(const struct path_query *query, const struct model *model,
                          const struct sample *sample)
{
    if (query->unit == UNIT_NS && query->source == PATHS_BLOCKED)
        return MAX(sample->off_cpu_ns, 0);
    if (query->unit == UNIT_NS && query->source == PATHS_CPU)
        return MAX(implied_period_ns(model, sample), sample->weight);
    return MAX(sample->weight, 0);
}

bool path_query_needs_weights(const struct path_query *query, const struct model *model)
{
    int64_t common = 0;
    VEC_EACH (sample, model->samples) {
        if (!path_query_takes(query, model, sample))
            continue;
        /* A window may happen to keep only equal periods. That must not change the unit. */
        const struct process *process = model_process(model, sample->process_id);
        bool is_fixed = sample->weight == 1 || (query->source == PATHS_CPU && process &&
                                                process->cpu_period_ns == sample->weight);
        if (!is_fixed || (common && common != sample->weight))
            return true;
        common = sample->weight;
    }
    return false;
}

/* The paths of one thread that end at one stack, or at one node of the call tree. */
struct tally {
    row_id thread_id, stack_id;
    int64_t weight, count;
    uint32_t parent, depth; /* of calls; the parent is 1 + an index, or 0 */
    struct path_step step;
    struct activity activity;
};

struct tallies {
    VEC(struct tally) all;
    struct interner keys;
};

/* Returns 1 + the tally's index. */
static uint32_t add_to_tally(struct tallies *tallies, struct tally added)
{
    uint64_t key[] = {map_pair(added.thread_id, added.stack_id),
                      map_pair(added.step.frame ? added.step.frame->frame_id : 0,
                               added.step.site ? added.step.site->frame_id : 0),
                      map_pair(added.parent, (uint32_t)added.activity.worker_id),
                      map_pair(added.activity.process_id, added.activity.spawn_loc),
                      (uint64_t)added.activity.task_id};
    uint32_t number = interner_add(&tallies->keys, key, sizeof key);
    if (number > tallies->all.count) {
        VEC_ADD(tallies->all, added);
    } else {
        tallies->all.items[number - 1].weight += added.weight;
        tallies->all.items[number - 1].count += added.count;
    }
    return number;
}

static void tally_samples(struct tallies *tallies, const struct model *model,
                          const struct path_query *query)
{
    VEC_EACH (sample, model->samples) {
        if (!path_query_takes(query, model, sample))
            continue;
        struct tally tally = {query->by_thread ? sample->thread_id : 0, sample->stack_id,
                              path_query_weight(query, model, sample), 1};
        if (query->by_task)
            tally.activity = activity_of_sample(model, sample);
        add_to_tally(tallies, tally);
    }
}

static void tally_allocations(struct tallies *tallies, const struct model *model,
                              const struct path_query *query)
{
    VEC_EACH (allocation, model->allocations)
        add_to_tally(tallies,
                     (struct tally){query->by_thread ? allocation->thread_id : 0,
                                    allocation->stack_id, MAX(allocation->estimated_bytes, 0), 1});
}

static void tally_calls(struct tallies *tallies, const struct model *model,
                        const struct path_query *query)
{
    struct map numbers = {0}; /* by call id */
    VEC_EACH (call, model->calls) {
        struct tally tally = {.thread_id = query->by_thread ? call->thread_id : 0,
                              .weight = MAX(call->self_ns, 0),
                              .count = 1,
                              .parent = map_get(&numbers, call->parent_id),
                              .step = {model_frame(model, call->frame_id),
                                       model_frame(model, call->call_site_frame_id)}};
        if (tally.parent && tallies->all.items[tally.parent - 1].depth >= DEEPEST_CALL_PATH)
            tally.parent = tallies->all.items[tally.parent - 1].parent;
        tally.depth = tally.parent ? tallies->all.items[tally.parent - 1].depth + 1 : 0;
        if (tally.step.frame)
            map_put(&numbers, call->call_id, add_to_tally(tallies, tally));
    }
    map_release(&numbers);
}

static void trace_call(const struct tallies *tallies, const struct tally *tally, struct path *path)
{
    VEC_EXTEND(path->steps, (size_t)tally->depth + 1);
    for (;; tally = &tallies->all.items[tally->parent - 1]) {
        path->steps.items[tally->depth] = tally->step;
        if (!tally->parent)
            return;
    }
}

/* In a sampled stack, a caller's frame is the call site itself. */
static void trace_stack(const struct model *model, uint32_t last_link, struct path *path)
{
    const struct frame *caller = NULL;
    for (uint32_t link = last_link; link > 0; link--) {
        const struct stack_frame *row = &model->stack_frames.items[link - 1];
        const struct frame *frame = model_frame(model, row->frame_id);
        if (row->stack_id != model->stack_frames.items[last_link - 1].stack_id)
            return;
        if (frame)
            VEC_PUSH(path->steps, frame, caller);
        caller = frame;
    }
}

void paths_visit(const struct model *model, const struct path_query *query, path_visitor *visit,
                 void *context)
{
    struct tallies tallies = {0};
    struct map last_links = {0}; /* stack id to 1 + the index of its root in stack_frames */
    struct path path = {0};
    if (query->source == PATHS_CALLS)
        tally_calls(&tallies, model, query);
    else if (query->source == PATHS_ALLOCATIONS)
        tally_allocations(&tallies, model, query);
    else
        tally_samples(&tallies, model, query);
    for (size_t i = 0; i < model->stack_frames.count; i++)
        map_put(&last_links, model->stack_frames.items[i].stack_id, (uint32_t)i + 1);
    VEC_EACH (tally, tallies.all) {
        path.thread_id = tally->thread_id;
        path.stack_id = tally->stack_id;
        path.activity = tally->activity;
        path.weight = query->weighs_count ? tally->count : tally->weight;
        path.count = tally->count;
        path.steps.count = 0;
        if (query->source == PATHS_CALLS)
            trace_call(&tallies, tally, &path);
        else
            trace_stack(model, map_get(&last_links, tally->stack_id), &path);
        visit(&path, context);
    }
    VEC_RELEASE(path.steps);
    VEC_RELEASE(tallies.all);
    interner_release(&tallies.keys);
    map_release(&last_links);
}

/* Exact percentiles, by gathering each group's values and selecting from them. */
#include "base/sort.h"
#include "derive/rollup/rollup.h"

struct group {
    uint32_t owner; /* a process, or on the way there a worker */
    str_id name;
    VEC(int64_t) values;
};

struct grouping {
    VEC(struct group) groups; /* in order of first appearance */
    struct map numbers;
};

static inline struct group *group_of(struct grouping *grouping, uint32_t owner, str_id name)
{
    uint32_t number = map_get(&grouping->numbers, map_pair(owner, name));
    if (!number) {
        VEC_PUSH(grouping->groups, owner, .name = name);
        number = (uint32_t)grouping->groups.count;
        map_put(&grouping->numbers, map_pair(owner, name), number);
    }
    return &grouping->groups.items[number - 1];
}

static inline void add_value(struct grouping *grouping, uint32_t owner, str_id name, int64_t value)
{
    if (value == NULL_INT)
        return;
    struct group *group = group_of(grouping, owner, name);
    VEC_ADD(group->values, value);
}

static struct duration_stat summarize(struct group *group)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 1};
    int64_t found[COUNT_OF(quantiles)];
    size_t count = group->values.count;
    size_t settled = 0; /* no value before this index is larger than any after it */
    for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
        size_t rank = quantile_rank(quantiles[i], count);
        select_rank(group->values.items + settled, count - settled, rank - settled);
        found[i] = group->values.items[rank];
        settled = rank;
    }
    struct duration_stat stat = {.process_id = group->owner,
                                 .name = group->name,
                                 .count = (int64_t)count,
                                 .p50_ns = found[0],
                                 .p90_ns = found[1],
                                 .p99_ns = found[2],
                                 .max_ns = found[3]};
    VEC_EACH (value, group->values)
        stat.total_ns += *value;
    return stat;
}

static void add_stat(struct model *model, const char *measure, const char *per,
                     struct duration_stat stat)
{
    stat.measure = model_string(model, measure);
    stat.per = model_string(model, per);
    VEC_ADD(model->duration_stats, stat);
}

static void grouping_release(struct grouping *grouping)
{
    VEC_EACH (group, grouping->groups)
        VEC_RELEASE(group->values);
    VEC_RELEASE(grouping->groups);
    map_release(&grouping->numbers);
}

/* Adds a row for each group. With `pooled`, also one for all of them together. */
static void finish(struct model *model, struct grouping *grouping, const char *measure,
                   const char *per, bool pooled)
{
    struct group all = {0};
    VEC_EACH (group, grouping->groups) {
        add_stat(model, measure, per, summarize(group));
        if (pooled)
            VEC_ABSORB(all.values, group->values);
    }
    if (all.values.count > 0) {
        struct duration_stat stat =
            grouping->groups.count == 1 ? *VEC_LAST(model->duration_stats) : summarize(&all);
        stat.process_id = stat.name = 0;
        add_stat(model, measure, "all", stat);
    }
    VEC_RELEASE(all.values);
    grouping_release(grouping);
}

/* Regroups by runtime and by spawn location, which copies whole vectors instead of single values.
 */
static void finish_polls(struct model *model, struct grouping *by_worker, const char *measure)
{
    struct grouping by_runtime = {0}, by_site = {0};
    VEC_EACH (group, by_worker->groups) {
        const struct worker *worker = model_worker(model, (int32_t)group->owner);
        if (!worker)
            continue;
        struct group *site = group_of(&by_site, worker->process_id, group->name);
        VEC_RESERVE(site->values, group->values.count);
        VEC_EACH (value, group->values)
            site->values.items[site->values.count++] = *value;
        struct group *runtime = group_of(&by_runtime, worker->process_id, worker->runtime);
        VEC_ABSORB(runtime->values, group->values);
    }
    grouping_release(by_worker);
    finish(model, &by_runtime, measure, "runtime", true);
    finish(model, &by_site, measure, "spawn_loc", false);
}

static void measure_polls(struct model *model)
{
    struct grouping durations = {0}, delays = {0};
    VEC_EACH (poll, model->polls) {
        add_value(&durations, (uint32_t)poll->worker_id, poll->spawn_loc, poll->dur_ns);
        add_value(&delays, (uint32_t)poll->worker_id, poll->spawn_loc, poll->delay_ns);
    }
    finish_polls(model, &durations, "poll");
    finish_polls(model, &delays, "delay");
}

static void measure_kernel_waits(struct model *model)
{
    struct grouping by_runtime = {0};
    VEC_EACH (park, model->parks) {
        if (park->sched_wait_ns != NULL_INT)
            add_value(&by_runtime, park->process_id, model_runtime(model, park->worker_id),
                      park->sched_wait_ns);
    }
    finish(model, &by_runtime, "kernel_wait", "runtime", true);
}

static void measure_spans(struct model *model)
{
    struct grouping by_name = {0};
    VEC_EACH (span, model->spans)
        add_value(&by_name, span->process_id, span->name, span->dur_ns);
    finish(model, &by_name, "span", "name", true);
}

void roll_up_durations(struct model *model)
{
    measure_polls(model);
    measure_kernel_waits(model);
    measure_spans(model);
}

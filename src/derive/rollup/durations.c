/* Exact percentiles, by gathering each group's values and selecting from them. */
#include "base/sort.h"
#include "derive/rollup/rollup.h"

struct group {
    row_id process_id;
    str_id name;
    VEC(int64_t) values;
};

struct grouping {
    VEC(struct group) groups; /* in order of first appearance */
    struct map numbers;
};

static inline void add_value(struct grouping *grouping, row_id process_id, str_id name,
                             int64_t value)
{
    if (value == NULL_INT)
        return;
    uint32_t number = map_get(&grouping->numbers, map_pair(process_id, name));
    if (!number) {
        VEC_PUSH(grouping->groups, process_id, .name = name);
        number = (uint32_t)grouping->groups.count;
        map_put(&grouping->numbers, map_pair(process_id, name), number);
    }
    VEC_ADD(grouping->groups.items[number - 1].values, value);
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
    struct duration_stat stat = {.process_id = group->process_id,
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

static int64_t poll_duration(const struct poll *poll)
{
    return poll->dur_ns;
}

static int64_t poll_delay(const struct poll *poll)
{
    return poll->delay_ns;
}

static inline void measure_polls(struct model *model, const struct tracks *tracks,
                                 const char *measure, int64_t (*value)(const struct poll *))
{
    struct grouping by_runtime = {0}, by_site = {0};
    VEC_EACH (poll, model->polls) {
        const struct track *track = track_of(tracks, poll->worker_id);
        add_value(&by_runtime, poll->process_id, track ? track->worker->runtime : 0, value(poll));
        add_value(&by_site, poll->process_id, poll->spawn_loc, value(poll));
    }
    finish(model, &by_runtime, measure, "runtime", true);
    finish(model, &by_site, measure, "spawn_loc", false);
}

static void measure_kernel_waits(struct model *model, const struct tracks *tracks)
{
    struct grouping by_runtime = {0};
    VEC_EACH (track, tracks->all) {
        VEC_EACH (park, track->parks)
            add_value(&by_runtime, park->process_id, track->worker->runtime, park->sched_wait_ns);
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

void roll_up_durations(struct model *model, const struct tracks *tracks)
{
    measure_polls(model, tracks, "poll", poll_duration);
    measure_polls(model, tracks, "delay", poll_delay);
    measure_kernel_waits(model, tracks);
    measure_spans(model);
}

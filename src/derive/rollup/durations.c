/*
 * Exact percentiles. Each value is gathered once, into the finest group that it is in. A row of
 * the table is then about a set of those groups.
 */
#include "derive/rollup/rollup.h"

#include <string.h>

/* The groups whose values make up one row of duration_stats. */
struct merged_group {
    row_id process_id;
    str_id name;
    VEC(const struct tally *) parts;
};

static struct duration_stat summarize(const struct merged_group *merged_group)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 1};
    int64_t found[COUNT_OF(quantiles)];
    find_quantiles(merged_group->parts.items, merged_group->parts.count, quantiles,
                   COUNT_OF(quantiles), found);
    struct duration_stat stat = {
        .p50_ns = found[0], .p90_ns = found[1], .p99_ns = found[2], .max_ns = found[3]};
    VEC_EACH (part, merged_group->parts) {
        stat.count += (int64_t)tally_count(*part);
        stat.total_ns += (*part)->total;
    }
    return stat;
}

enum word { POLL, DELAY, KERNEL_WAIT, SPAN, PER_RUNTIME, PER_SPAWN_LOC, PER_NAME, PER_ALL };

static const char *const words[] = {"poll",    "delay",     "kernel_wait", "span",
                                    "runtime", "spawn_loc", "name",        "all"};

void add_duration_words(struct model *model)
{
    for (size_t i = 0; i < COUNT_OF(words); i++)
        model_string(model, words[i]);
}

static str_id word_id(const struct model *model, enum word word)
{
    return strings_find(&model->strings, words[word], strlen(words[word]));
}

struct measure {
    enum word name;
    const duration_groups *groups;
    struct duration_stat of_all; /* once a row has been about every value */
};

static void add_rows(struct model *model, struct measure *measure, enum word per)
{
    VEC(struct merged_group) merged_groups = {0};
    struct map numbers = {0};
    VEC_EACH (group, *measure->groups) {
        row_id process_id = per == PER_ALL ? 0 : group->process_id;
        str_id name = per == PER_RUNTIME ? group->runtime : per == PER_ALL ? 0 : group->name;
        if (tally_count(&group->values) == 0)
            continue;
        size_t index = map_index(&numbers, map_pair(process_id, name), merged_groups.count);
        if (index == merged_groups.count)
            VEC_PUSH(merged_groups, process_id, name);
        struct merged_group *merged_group = &merged_groups.items[index];
        VEC_ADD(merged_group->parts, &group->values);
    }
    VEC_EACH (merged_group, merged_groups) {
        bool is_all = merged_groups.count == 1;
        struct duration_stat stat =
            is_all && measure->of_all.count > 0 ? measure->of_all : summarize(merged_group);
        if (is_all)
            measure->of_all = stat;
        stat.process_id = merged_group->process_id;
        stat.name = merged_group->name;
        stat.measure = word_id(model, measure->name);
        stat.per = word_id(model, per);
        VEC_ADD(model->duration_stats, stat);
        VEC_RELEASE(merged_group->parts);
    }
    VEC_RELEASE(merged_groups);
    map_release(&numbers);
}

static void groups_release(duration_groups *groups)
{
    VEC_EACH (group, *groups)
        tally_release(&group->values);
    VEC_RELEASE(*groups);
}

static void measure_polls(struct model *model, enum word name, duration_groups *groups)
{
    struct measure measure = {name, groups};
    add_rows(model, &measure, PER_RUNTIME);
    add_rows(model, &measure, PER_ALL);
    add_rows(model, &measure, PER_SPAWN_LOC);
    groups_release(groups);
}

struct grouping {
    duration_groups groups; /* in order of first appearance */
    struct map numbers;     /* a process, and a runtime or a name, to 1 + index */
};

/* At most one of `runtime` and `name` is given. */
static inline void add_value(struct grouping *grouping, row_id process_id, str_id runtime,
                             str_id name, int64_t value)
{
    uint64_t key = map_pair(process_id, runtime ? runtime : name);
    size_t index = map_index(&grouping->numbers, key, grouping->groups.count);
    if (index == grouping->groups.count)
        VEC_PUSH(grouping->groups, process_id, runtime, name);
    if (value != NULL_INT)
        tally_add(&grouping->groups.items[index].values, value);
}

static void measure_grouping(struct model *model, enum word name, enum word per,
                             struct grouping *grouping)
{
    struct measure measure = {name, &grouping->groups};
    add_rows(model, &measure, per);
    add_rows(model, &measure, PER_ALL);
    groups_release(&grouping->groups);
    map_release(&grouping->numbers);
}

void roll_up_durations(struct model *model, duration_groups *polls, duration_groups *delays)
{
    measure_polls(model, POLL, polls);
    measure_polls(model, DELAY, delays);
    struct grouping kernel_waits = {0}, spans = {0};
    VEC_SCAN (park, model->parks) {
        if (park->sched_wait_ns != NULL_INT)
            add_value(&kernel_waits, park->process_id, model_runtime(model, park->worker_id), 0,
                      park->sched_wait_ns);
    }
    measure_grouping(model, KERNEL_WAIT, PER_RUNTIME, &kernel_waits);
    VEC_SCAN (span, model->spans)
        add_value(&spans, span->process_id, 0, span->name, span->dur_ns);
    measure_grouping(model, SPAN, PER_NAME, &spans);
}

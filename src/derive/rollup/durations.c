/*
 * Exact percentiles. Each value is gathered once, into the finest group that it is in. A row of
 * the table is then about a set of those groups.
 */
#include "containers/intern.h"
#include "containers/ranks.h"
#include "derive/rollup/rollup.h"

#include <string.h>

struct group {
    row_id process_id;
    str_id runtime, name;
    value_list values;
};

struct grouping {
    VEC(struct group) groups; /* in order of first appearance */
    struct interner keys;
    struct map by_owner; /* a worker or a process, and a name: quicker, and gives the same group */
};

static uint32_t find_group(struct grouping *grouping, row_id process_id, str_id runtime,
                           str_id name)
{
    uint32_t key[] = {process_id, runtime, name};
    uint32_t number = interner_add(&grouping->keys, key, sizeof key);
    if (number > grouping->groups.count)
        VEC_PUSH(grouping->groups, process_id, runtime, name);
    return number;
}

/* `worker_id` may be NULL_SMALL. */
static inline struct group *group_of(struct grouping *grouping, const struct model *model,
                                     row_id process_id, int32_t worker_id, str_id name)
{
    uint64_t key = map_pair(worker_id == NULL_SMALL ? ~process_id : (uint32_t)worker_id, name);
    uint32_t number = map_get(&grouping->by_owner, key);
    if (!number) {
        number = find_group(grouping, process_id, model_runtime(model, worker_id), name);
        map_put(&grouping->by_owner, key, number);
    }
    return &grouping->groups.items[number - 1];
}

static inline void add_value(struct group *group, int64_t value)
{
    if (value != NULL_INT)
        VEC_ADD(group->values, value);
}

static void grouping_release(struct grouping *grouping)
{
    VEC_EACH (group, grouping->groups)
        VEC_RELEASE(group->values);
    VEC_RELEASE(grouping->groups);
    interner_release(&grouping->keys);
    map_release(&grouping->by_owner);
}

/* The groups whose values make up one row of duration_stats. */
struct merged_group {
    row_id process_id;
    str_id name;
    VEC(const value_list *) lists;
};

static struct duration_stat summarize(const struct merged_group *merged_group)
{
    static const double quantiles[] = {0.5, 0.9, 0.99, 1};
    int64_t found[COUNT_OF(quantiles)];
    find_quantiles(merged_group->lists.items, merged_group->lists.count, quantiles,
                   COUNT_OF(quantiles), found);
    struct duration_stat stat = {
        .p50_ns = found[0], .p90_ns = found[1], .p99_ns = found[2], .max_ns = found[3]};
    VEC_EACH (list, merged_group->lists) {
        stat.count += (int64_t)(*list)->count;
        VEC_SCAN (value, **list)
            stat.total_ns += *value;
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
    const struct grouping *grouping;
    struct duration_stat of_all; /* once a row has been about every value */
};

static void add_rows(struct model *model, struct measure *measure, enum word per)
{
    VEC(struct merged_group) merged_groups = {0};
    struct map numbers = {0};
    VEC_EACH (group, measure->grouping->groups) {
        row_id process_id = per == PER_ALL ? 0 : group->process_id;
        str_id name = per == PER_RUNTIME ? group->runtime : per == PER_ALL ? 0 : group->name;
        if (group->values.count == 0)
            continue;
        size_t index = map_index(&numbers, map_pair(process_id, name), merged_groups.count);
        if (index == merged_groups.count)
            VEC_PUSH(merged_groups, process_id, name);
        struct merged_group *merged_group = &merged_groups.items[index];
        VEC_ADD(merged_group->lists, &group->values);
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
        VEC_RELEASE(merged_group->lists);
    }
    VEC_RELEASE(merged_groups);
    map_release(&numbers);
}

/* One measure at a time, since these lists can be the peak of a run's memory. */
static void measure_polls(struct model *model, enum word name)
{
    struct grouping grouping = {0};
    struct measure measure = {name, &grouping};
    VEC_SCAN (poll, model->polls)
        add_value(group_of(&grouping, model, poll->process_id, poll->worker_id, poll->spawn_loc),
                  name == POLL ? poll->dur_ns : poll->delay_ns);
    add_rows(model, &measure, PER_RUNTIME);
    add_rows(model, &measure, PER_ALL);
    add_rows(model, &measure, PER_SPAWN_LOC);
    grouping_release(&grouping);
}

static void measure_kernel_waits(struct model *model)
{
    struct grouping grouping = {0};
    struct measure measure = {KERNEL_WAIT, &grouping};
    VEC_SCAN (park, model->parks) {
        if (park->sched_wait_ns != NULL_INT)
            add_value(group_of(&grouping, model, park->process_id, park->worker_id, 0),
                      park->sched_wait_ns);
    }
    add_rows(model, &measure, PER_RUNTIME);
    add_rows(model, &measure, PER_ALL);
    grouping_release(&grouping);
}

static void measure_spans(struct model *model)
{
    struct grouping grouping = {0};
    struct measure measure = {SPAN, &grouping};
    VEC_SCAN (span, model->spans)
        add_value(group_of(&grouping, model, span->process_id, NULL_SMALL, span->name),
                  span->dur_ns);
    add_rows(model, &measure, PER_NAME);
    add_rows(model, &measure, PER_ALL);
    grouping_release(&grouping);
}

void roll_up_durations(struct model *model)
{
    measure_polls(model, POLL);
    measure_polls(model, DELAY);
    measure_kernel_waits(model);
    measure_spans(model);
}

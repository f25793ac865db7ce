#include "page/series.h"

#include "containers/sort.h"
#include "text/json.h"

#include <string.h>

enum { MOST_SCOPES = 4 };

/* The highest value in each bin, or NULL_INT. */
struct series {
    const struct axis *axis;
    int64_t *highest;
    bool has_values;
    bool only_new; /* it leaves out tasks that were there before the trace */
    int64_t level; /* for a value that holds until the next reading */
    size_t level_bin;
};

static struct series series_new(const struct axis *axis)
{
    struct series series = {axis, mem_zeroed(axis->bins, sizeof(int64_t)), .level = NULL_INT};
    for (size_t bin = 0; bin < axis->bins; bin++)
        series.highest[bin] = NULL_INT;
    return series;
}

static void note_value(struct series *series, size_t bin, int64_t value)
{
    series->highest[bin] = MAX(series->highest[bin], value);
    series->has_values |= value != NULL_INT;
}

/* Call it in time order. */
static void set_level(struct series *series, int64_t ts_ns, int64_t level)
{
    size_t bin = axis_bin(series->axis, ts_ns);
    while (series->level_bin < bin)
        note_value(series, ++series->level_bin, series->level);
    series->level = level;
    note_value(series, bin, level);
}

static void finish(struct buf *out, struct series *series, const char *name, const char *scope)
{
    if (series->has_values) {
        json_open(out, NULL, '{');
        json_add_string_member(out, "name", name);
        json_add_string_member(out, "scope", scope);
        if (series->only_new)
            json_add_integer(out, "onlyNew", 1);
        json_add_integer(out, "binNs", series->axis->bin_ns);
        json_open(out, "values", '[');
        for (size_t bin = 0; bin < series->axis->bins; bin++)
            json_add_integer(out, NULL, MAX(series->highest[bin], -1));
        buf_add_string(out, "]}");
    }
    mem_free(series->highest);
}

static void add_counter(struct buf *out, const struct model *model, const struct axis *axis,
                        const char *name)
{
    str_id name_id = strings_find(&model->strings, name, strlen(name));
    struct series all[MOST_SCOPES];
    str_id scopes[MOST_SCOPES];
    size_t count = 0;
    VEC_EACH (counter, model->counters) {
        if (counter->name != name_id || counter->process_id != axis->process->process_id)
            continue;
        size_t i = 0;
        while (i < count && scopes[i] != counter->scope)
            i++;
        if (i == count && count < MOST_SCOPES) {
            scopes[count] = counter->scope;
            all[count++] = series_new(axis);
        }
        if (i < count)
            set_level(&all[i], counter->ts_ns, counter->value);
    }
    for (size_t i = 0; i < count; i++)
        finish(out, &all[i], name, count > 1 ? model_text(model, scopes[i]) : NULL);
}

static void add_local_queues(struct buf *out, const struct model *model, const struct axis *axis)
{
    struct series series = series_new(axis);
    VEC_SCAN (poll, model->polls) {
        if (poll->process_id == axis->process->process_id && poll->local_queue >= 0)
            note_value(&series, axis_bin(axis, poll->start_ns), poll->local_queue);
    }
    finish(out, &series, "local_queue", NULL);
}

/* Without recorded ends, tasks would seem to pile up. */
static void add_live_tasks(struct buf *out, const struct model *model, const struct axis *axis)
{
    const struct process *process = axis->process;
    if (!model_has_recorded(model, process->process_id, "tasks") ||
        !model_has_recorded(model, process->process_id, "task_ends"))
        return;
    struct series series = series_new(axis);
    keyed_vec changes = {0}; /* the value is 1 for an end */
    bool omits_old = false, counts_old = false;
    VEC_EACH (task, model->tasks) {
        if (task->process_id != process->process_id)
            continue;
        if (!task_is_counted(task)) {
            omits_old |= task->end_ns == NULL_INT || process->preemptive == 1;
            continue;
        }
        counts_old |= task->spawn_ns == NULL_INT;
        VEC_PUSH(changes, MAX(task->spawn_ns, process->from_ns), 0);
        if (task->end_ns != NULL_INT && task->end_ns <= process->to_ns)
            VEC_PUSH(changes, MAX(task->end_ns, task->spawn_ns), 1);
    }
    sort_keyed(changes.items, changes.count);
    set_level(&series, process->from_ns, 0);
    VEC_EACH (change, changes)
        set_level(&series, change->key, series.level + (change->value ? -1 : 1));
    set_level(&series, process->to_ns, series.level);
    series.only_new = omits_old && !counts_old;
    finish(out, &series, "live_tasks", NULL);
    VEC_RELEASE(changes);
}

/* Estimates the heap from sampled allocations. Without frees, all of them would seem to leak. */
static void add_sampled_heap(struct buf *out, const struct model *model, const struct axis *axis)
{
    const struct process *process = axis->process;
    if (!model_has_recorded(model, process->process_id, "frees"))
        return;
    struct series series = series_new(axis);
    int64_t *changes = mem_zeroed(axis->bins, sizeof *changes);
    VEC_EACH (allocation, model->allocations) {
        if (allocation->process_id != process->process_id || allocation->ts_ns == NULL_INT ||
            allocation->estimated_bytes == NULL_INT)
            continue;
        changes[axis_bin(axis, allocation->ts_ns)] += allocation->estimated_bytes;
        if (allocation->freed_ns != NULL_INT && allocation->freed_ns <= process->to_ns)
            changes[axis_bin(axis, allocation->freed_ns)] -= allocation->estimated_bytes;
    }
    int64_t live = 0;
    for (size_t bin = 0; bin < axis->bins; bin++) {
        live += changes[bin];
        note_value(&series, bin, live);
    }
    finish(out, &series, "sampled_heap_bytes", NULL);
    mem_free(changes);
}

/* Uses wide bins, since a count of 0 or 1 in each bin would show no shape. */
static void add_samples(struct buf *out, const struct model *model, const struct process *process)
{
    enum { SAMPLE_BINS = 200 };
    struct axis axis = axis_of(process, SAMPLE_BINS);
    struct series series = series_new(&axis);
    VEC_EACH (sample, model->samples) {
        if (sample->process_id == process->process_id && sample->ts_ns != NULL_INT &&
            sample->source != SOURCE_SCHED && sample->source != SOURCE_TASK_DUMP) {
            size_t bin = axis_bin(&axis, sample->ts_ns);
            note_value(&series, bin, MAX(series.highest[bin], 0) + 1);
        }
    }
    finish(out, &series, "samples", NULL);
}

void series_add_json(struct buf *out, const struct model *model, const struct axis *axis)
{
    json_open(out, "series", '[');
    add_counter(out, model, axis, "global_queue");
    add_local_queues(out, model, axis);
    add_live_tasks(out, model, axis);
    add_counter(out, model, axis, "heap_live_bytes");
    add_sampled_heap(out, model, axis);
    if (!model_has_recorded(model, axis->process->process_id, "polls"))
        add_samples(out, model, axis->process);
    buf_add_char(out, ']');
}

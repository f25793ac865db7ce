/*
 * Live tasks over time, and which spawn locations leak.
 *
 * Shutdown ends every task, so what is alive at the end cannot find a leak. A leak
 * is a floor that keeps rising: the lowest live count of each slice of the trace.
 * A pool that fills and then holds, and a burst that drains, do not look like that.
 *
 * The rise from the first floor to the last must be large, no one step may be over half of it, and
 * the last steps must still rise. In damaged input a task whose end was lost looks leaked, so steps
 * beside an unobserved slice are replaced by the mean of the others. If too few are left, `growing`
 * is NULL.
 */
#include "containers/sort.h"
#include "derive/rollup/rollup.h"
#include "model/problem_kinds.h"
#include "model/table.h"
#include "text/units.h"

enum {
    SLICES = 8,
    SHUTDOWN_SHARE = 20, /* the last twentieth of the time is left out */
    LEAST_GROWTH = 20,
    RECENT_STEPS = 3,
};

struct site_state {
    struct task_site row;
    int64_t live;
    int slices_begun;
    int64_t floors[SLICES];
    bool is_in_tail;
    int64_t tail_floor; /* of the last quarter of the last slice */
};

/* One process's tasks. */
struct task_counts {
    const struct process *process;
    VEC(struct site_state) sites;
    struct map site_numbers; /* spawn location to 1 + index */
    keyed_vec changes;       /* at a time: twice the site's index, plus 1 for an end */
    bool is_damaged;
    int64_t unseen_workers;
    unsigned unobserved_slices; /* a bit for each in which a worker was not observed */
};

static struct site_state *site_of(struct task_counts *counts, str_id spawn_loc)
{
    size_t index = map_index(&counts->site_numbers, spawn_loc, counts->sites.count);
    if (index == counts->sites.count)
        VEC_PUSH(counts->sites,
                 .row = {.process_id = counts->process->process_id, .spawn_loc = spawn_loc});
    return &counts->sites.items[index];
}

static void enrol(struct task_counts *counts, const struct task *task)
{
    const struct process *process = counts->process;
    struct site_state *site = site_of(counts, task->spawn_loc);
    uint64_t index = (uint64_t)(site - counts->sites.items);
    bool ends = task->end_ns != NULL_INT && task->end_ns <= process->to_ns;
    site->row.spawned += task->spawn_ns >= process->from_ns;
    site->row.alive += task->spawn_ns != NULL_INT && !ends;
    VEC_PUSH(counts->changes, MAX(task->spawn_ns, process->from_ns), 2 * index);
    if (ends)
        VEC_PUSH(counts->changes, MAX(task->end_ns, task->spawn_ns), 2 * index + 1);
}

static int64_t slice_length(const struct process *process)
{
    int64_t length = process->to_ns - process->from_ns;
    return MAX((length - length / SHUTDOWN_SHARE) / SLICES, 1);
}

/* Opens every slice that starts before `ts_ns`, and says whether the last of them holds it. */
static bool begin_slices(const struct process *process, struct site_state *site, int64_t ts_ns)
{
    int64_t elapsed = ts_ns - process->from_ns;
    while (site->slices_begun < SLICES && site->slices_begun * slice_length(process) < elapsed)
        site->floors[site->slices_begun++] = site->live;
    if (!site->is_in_tail && elapsed > SLICES * slice_length(process) - slice_length(process) / 4) {
        site->is_in_tail = true;
        site->tail_floor = site->live;
    }
    return site->slices_begun > 0 && elapsed <= SLICES * slice_length(process);
}

/*
 * A stall can flatten one of the recent steps. One flat step is allowed if growth goes on after it.
 */
static bool keeps_growing(const int64_t floors[SLICES], int64_t tail_rise)
{
    int64_t growth = floors[SLICES - 1] - floors[0];
    if (growth < LEAST_GROWTH || growth * 4 < floors[SLICES - 1])
        return false;
    int flat_steps = 0;
    int64_t step = 0;
    for (int slice = 1; slice < SLICES; slice++) {
        step = floors[slice] - floors[slice - 1];
        if (step * 2 > growth)
            return false;
        flat_steps += slice >= SLICES - RECENT_STEPS && step * 20 < growth;
    }
    return flat_steps <= 1 && MAX(step, tail_rise) * 20 >= growth;
}

/*
 * A task whose end was lost looks leaked. So a step next to a slice with an unobserved worker is
 * replaced by the mean of the other steps. Returns NULL_SMALL if the count rose, but too little was
 * observed to tell why.
 */
static int8_t judge_damaged(const struct task_counts *counts, const int64_t floors[SLICES],
                            int64_t tail_rise)
{
    unsigned unobserved = counts->unseen_workers > 0 ? ~0U : counts->unobserved_slices;
    unsigned doubtful_steps = unobserved | unobserved << 1;
    int64_t sound_rise = 0, sound_steps = 0;
    for (int slice = 1; slice < SLICES; slice++) {
        if (!(doubtful_steps >> slice & 1)) {
            sound_rise += floors[slice] - floors[slice - 1];
            sound_steps++;
        }
    }
    if (sound_steps < RECENT_STEPS)
        return floors[SLICES - 1] - floors[0] < LEAST_GROWTH ? 0 : NULL_SMALL;
    int64_t estimated[SLICES] = {floors[0]};
    for (int slice = 1; slice < SLICES; slice++)
        estimated[slice] = estimated[slice - 1] + (doubtful_steps >> slice & 1
                                                       ? sound_rise / sound_steps
                                                       : floors[slice] - floors[slice - 1]);
    return (int8_t)keeps_growing(estimated, unobserved >> (SLICES - 1) & 1 ? 0 : tail_rise);
}

static bool has_cut_off_worker(const struct model *model, const struct process *process)
{
    VEC_EACH (worker, model->workers) {
        if (worker->process_id == process->process_id && worker->last_ns < process->to_ns)
            return true;
    }
    return false;
}

static bool can_show_leaks(const struct model *model, const struct process *process)
{
    if (process->logs_per_worker && has_cut_off_worker(model, process))
        return false;
    /* Time-sliced tasks are threads, which any program starts steadily for a moment. */
    return !process->preemptive || process->to_ns - process->from_ns >= SECOND;
}

static void apply_change(const struct process *process, struct site_state *site, int64_t ts_ns,
                         int64_t change)
{
    bool in_slice = begin_slices(process, site, ts_ns);
    site->live += change;
    site->row.peak = MAX(site->row.peak, site->live);
    if (in_slice)
        site->floors[site->slices_begun - 1] =
            MIN(site->floors[site->slices_begun - 1], site->live);
    if (in_slice && site->is_in_tail)
        site->tail_floor = MIN(site->tail_floor, site->live);
}

static void replay(struct model *model, struct task_counts *counts)
{
    const struct process *process = counts->process;
    size_t next = 0;
    int64_t live = 0;
    for (int bucket = 0; bucket < LOAD_BUCKETS; bucket++) {
        int64_t end_ns = bucket_start(process, bucket + 1, LOAD_BUCKETS);
        int64_t peak = live;
        for (; next < counts->changes.count && counts->changes.items[next].key <= end_ns; next++) {
            struct keyed change = counts->changes.items[next];
            int64_t step = change.value % 2 ? -1 : 1;
            apply_change(process, &counts->sites.items[change.value / 2], change.key, step);
            live += step;
            peak = MAX(peak, live);
        }
        VEC_PUSH(model->task_load, .process_id = process->process_id, .bucket = bucket,
                 .start_ns = bucket_start(process, bucket, LOAD_BUCKETS), .peak = peak);
    }
}

static void finish_counts(struct model *model, struct task_counts *counts)
{
    sort_keyed(counts->changes.items, counts->changes.count);
    if (counts->sites.count > 0)
        replay(model, counts);
    VEC_EACH (site, counts->sites) {
        begin_slices(counts->process, site, counts->process->to_ns + SLICES);
        site->row.growth = site->floors[SLICES - 1] - site->floors[0];
        site->row.growth_ns = (SLICES - 1) * slice_length(counts->process);
        int64_t tail_rise = site->tail_floor - site->floors[SLICES - 1];
        if (can_show_leaks(model, counts->process))
            site->row.growing =
                (int8_t)(counts->is_damaged ? judge_damaged(counts, site->floors, tail_rise)
                                            : keeps_growing(site->floors, tail_rise));
        VEC_ADD(model->task_sites, site->row);
    }
    VEC_RELEASE(counts->sites);
    VEC_RELEASE(counts->changes);
    map_release(&counts->site_numbers);
}

/* NULL for a process that is not selected. */
static struct task_counts *counts_of(const struct model *model, struct task_counts *all_counts,
                                     row_id process_id)
{
    const struct process *process = model_process(model, process_id);
    return process ? &all_counts[process - model->processes.items] : NULL;
}

static void note_unobserved(struct task_counts *counts, int64_t from_ns, int64_t to_ns)
{
    for (int slice = 0; counts && slice < SLICES; slice++) {
        int64_t start_ns = counts->process->from_ns + slice * slice_length(counts->process);
        if (from_ns < start_ns + slice_length(counts->process) && to_ns > start_ns)
            counts->unobserved_slices |= 1U << slice;
    }
}

static void note_damage(const struct model *model, struct task_counts *all_counts)
{
    VEC_EACH (problem, model->problems) {
        const struct input *input = table_find(&tables[TABLE_inputs], model, problem->input_id);
        struct task_counts *counts = input ? counts_of(model, all_counts, input->process_id) : NULL;
        const char *kind = model_text(model, problem->kind);
        if (counts)
            counts->is_damaged |= problem_is(kind, PROBLEM_LOSS);
    }
    VEC_EACH (runtime, model->runtimes) {
        struct task_counts *counts = counts_of(model, all_counts, runtime->process_id);
        if (counts)
            counts->unseen_workers += runtime->workers;
    }
    VEC_EACH (worker, model->workers) {
        struct task_counts *counts = counts_of(model, all_counts, worker->process_id);
        if (!counts)
            continue;
        /*
         * Allow a sixteenth of a slice: even with nothing lost, workers start a little after the
         * first event.
         */
        note_unobserved(counts, NULL_INT, worker->first_ns - slice_length(counts->process) / 16);
        note_unobserved(counts, worker->last_ns, INT64_MAX);
        counts->unseen_workers--;
    }
    VEC_EACH (gap, model->gaps)
        note_unobserved(counts_of(model, all_counts, gap->process_id), gap->start_ns, END_NS(gap));
}

void roll_up_tasks(struct model *model)
{
    struct task_counts *all_counts = mem_zeroed(model->processes.count, sizeof *all_counts);
    for (size_t i = 0; i < model->processes.count; i++)
        all_counts[i].process = &model->processes.items[i];
    note_damage(model, all_counts);
    VEC_EACH (task, model->tasks) {
        struct task_counts *counts = counts_of(model, all_counts, task->process_id);
        if (counts && task_is_counted(task))
            enrol(counts, task);
    }
    for (size_t i = 0; i < model->processes.count; i++)
        finish_counts(model, &all_counts[i]);
    mem_free(all_counts);
}

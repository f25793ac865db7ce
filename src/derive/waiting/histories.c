#include "derive/waiting/histories.h"

#include "containers/sort.h"
#include "model/table.h"
#include "model/vocabulary.h"
#include "text/text.h"

#include <string.h>

/* A task's end is logged just after its last poll. */
#define LEAST_LAST_WAIT_NS (100 * MICROSECOND)

static void number_tasks(struct histories *histories, keyed_vec *spawns)
{
    const struct model *model = histories->model;
    VEC_RESERVE(*spawns, model->tasks.count);
    VEC_EXTEND(histories->ends, model->tasks.count);
    VEC_SCAN (task, model->tasks) {
        uint32_t index = (uint32_t)(task - model->tasks.items);
        *id_map_at(&histories->numbers, task->task_id) = index + 1;
        VEC_PUSH(*spawns, MAX(task->spawn_ns, -1), map_pair(task->process_id, index));
    }
    sort_keyed(spawns->items, spawns->count);
    VEC_RESERVE(histories->by_spawn, spawns->count);
    VEC_EACH (spawn, *spawns) {
        VEC_ADD(histories->by_spawn, (uint32_t)spawn->value);
        spawn->key = (int64_t)(spawn->value >> 32);
    }
    sort_keyed(spawns->items, spawns->count); /* now in the order of the polls */
}

/*
 * Counts the polls from `next` on that start by the task's spawn, or with NULL all of them. Returns
 * the one after those. Until order_polls(), `positions` holds the number of each poll's task.
 */
static size_t count_polls_until(struct histories *histories, size_t next, const struct task *task)
{
    const struct model *model = histories->model;
    VEC_EACH_FROM (poll, model->polls, next) {
        if (task && poll_starts_after(poll, task->process_id, task->spawn_ns))
            return (size_t)(poll - model->polls.items);
        PREFETCH_PAST(poll);
        tracks_add_poll(&histories->tracks, model, poll);
        uint32_t *number = id_map_at(&histories->numbers, poll->task_id);
        if (!*number) {
            VEC_ADD(histories->ends, 0);
            *number = (uint32_t)histories->ends.count;
        }
        histories->positions[poll - model->polls.items] = *number;
        histories->ends.items[*number - 1]++;
    }
    return model->polls.count;
}

/* A task was spawned in the latest poll of its spawner's worker, or in none. */
static void count_polls_and_find_spawners(struct histories *histories)
{
    const struct model *model = histories->model;
    keyed_vec spawns = {0};
    number_tasks(histories, &spawns);
    histories->positions = mem_zeroed(model->polls.count + 1, sizeof *histories->positions);
    histories->spawners = mem_zeroed(model->tasks.count + 1, sizeof *histories->spawners);
    size_t next = 0;
    VEC_EACH (spawn, spawns) {
        const struct task *task = &model->tasks.items[(uint32_t)spawn->value];
        next = count_polls_until(histories, next, task);
        const struct poll *poll =
            track_last_poll(track_of(&histories->tracks, task->spawn_worker_id), model);
        if (poll && poll->start_ns < task->spawn_ns && END_NS(poll) >= task->spawn_ns &&
            poll->task_id != NULL_INT)
            histories->spawners[(uint32_t)spawn->value] =
                (struct spawner){poll->poll_id, histories->positions[poll - model->polls.items]};
    }
    count_polls_until(histories, next, NULL);
    VEC_RELEASE(spawns);
}

/* The second half of a counting sort, which keeps each task's polls in their order. */
static void order_polls(struct histories *histories)
{
    const struct model *model = histories->model;
    VEC(uint32_t) filled = {0};
    VEC_EXTEND(filled, histories->ends.count);
    for (size_t i = 1; i < histories->ends.count; i++)
        histories->ends.items[i] += histories->ends.items[i - 1];
    histories->order = mem_zeroed(model->polls.count + 1, sizeof *histories->order);
    for (uint32_t i = 0; i < model->polls.count; i++) {
        uint32_t task = histories->positions[i] - 1, position = filled.items[task]++;
        histories->order[(task ? histories->ends.items[task - 1] : 0) + position] = i;
        histories->positions[i] = position;
    }
    VEC_RELEASE(filled);
}

/*
 * A long-lived task has a poll on nearly every page of the table. So where the table is in a file,
 * following each such task would read the whole file again. One pass copies them side by side.
 */
static void gather_long_histories(struct histories *histories)
{
    const struct model *model = histories->model;
    uint32_t *starts = mem_zeroed(histories->ends.count + 1, sizeof *starts), count = 0;
    for (uint32_t number = 1; number <= histories->ends.count; number++) {
        size_t length = history_numbered(histories, number).count;
        starts[number] = count;
        count += length >= LONG_HISTORY ? (uint32_t)length : 0;
    }
    struct poll *copies = mem_resize(NULL, count + 1, sizeof *copies);
    for (size_t i = 0; i < model->polls.count; i++) {
        const struct poll *poll = &model->polls.items[i];
        uint32_t number = id_map_get(&histories->numbers, poll->task_id);
        struct poll_list history = history_numbered(histories, number);
        if (history.count < LONG_HISTORY)
            continue;
        uint32_t position = histories->positions[i];
        copies[starts[number] + position] = *poll;
        histories->order[history.items - histories->order + position] = starts[number] + position;
    }
    histories->copies = copies;
    mem_free(starts);
}

static void merge_gaps(struct histories *histories)
{
    VEC(struct blackout) gaps = {0};
    VEC_EACH (gap, histories->model->gaps)
        VEC_PUSH(gaps, gap->process_id, gap->start_ns, END_NS(gap));
    VEC_SORT(gaps, start_ns);
    VEC_SORT(gaps, process_id);
    VEC_EACH (gap, gaps) {
        struct blackout *last = histories->blackouts.count ? VEC_LAST(histories->blackouts) : NULL;
        if (last && last->process_id == gap->process_id && last->end_ns >= gap->start_ns)
            last->end_ns = MAX(last->end_ns, gap->end_ns);
        else
            VEC_ADD(histories->blackouts, *gap);
    }
    VEC_RELEASE(gaps);
}

static void list_stop_reasons(struct histories *histories, const struct process *process)
{
    const struct model *model = histories->model;
    const struct column *column = table_known_column(TABLE_waits, "reason");
    VEC_EACH (entry,
              vocabulary_of(model_text(model, process->runtime_kind))->wait_reasons->entries) {
        const char *stop = entry->key->text, *name = entry->value->text;
        str_id stop_reason = strings_find(&model->strings, stop, strlen(stop));
        int64_t reason = column_code(column, model, name, strlen(name));
        if (stop_reason && reason > 0)
            map_put(&histories->stop_reasons, map_pair(process->process_id, stop_reason),
                    (uint32_t)reason);
    }
}

static void note_features(struct histories *histories)
{
    const struct model *model = histories->model;
    VEC_EACH (row, model->recorded) {
        if (text_equal(model_text(model, row->feature), "task_ends"))
            map_put(&histories->sees_ends, row->process_id, true);
    }
    VEC_EACH (row, model->not_recorded) {
        if (text_equal(model_text(model, row->feature), "short_waits"))
            map_put(&histories->misses_idling, row->process_id, true);
    }
    VEC_EACH (process, model->processes)
        list_stop_reasons(histories, process);
}

static void index_waits(struct histories *histories)
{
    const struct model *model = histories->model;
    if (model->wait_stacks.count > 0 && model->polls.count > 0)
        VEC_EXTEND(histories->stories, (size_t)VEC_LAST(model->polls)->poll_id + 1);
    for (uint32_t i = 0; i < model->wait_stacks.count; i++) {
        const struct wait_stack *row = &model->wait_stacks.items[i];
        if (row->after_poll_id)
            histories->stories.items[row->after_poll_id] = story_in(row);
        else
            map_put(&histories->stacks_before, (uint64_t)row->task_id, i + 1);
    }
    for (uint32_t i = 0; i < model->open_polls.count; i++)
        map_put(&histories->open_polls, (uint64_t)model->open_polls.items[i].task_id, i + 1);
    for (uint32_t i = 0; i < model->last_wakes.count; i++)
        map_put(&histories->last_wakes, (uint64_t)model->last_wakes.items[i].task_id, i + 1);
}

void histories_init(struct histories *histories, const struct model *model)
{
    *histories = (struct histories){model};
    tracks_init_without_polls(&histories->tracks, model);
    count_polls_and_find_spawners(histories);
    tracks_finish(&histories->tracks, model);
    order_polls(histories);
    if (mem_is_spilled(model->polls.items))
        gather_long_histories(histories);
    merge_gaps(histories);
    note_features(histories);
    index_waits(histories);
}

void histories_release(struct histories *histories)
{
    id_map_release(&histories->numbers);
    VEC_RELEASE(histories->ends);
    mem_free(histories->order);
    mem_free(histories->positions);
    mem_free(histories->copies);
    VEC_RELEASE(histories->by_spawn);
    mem_free(histories->spawners);
    tracks_release(&histories->tracks);
    VEC_RELEASE(histories->stories);
    map_release(&histories->stacks_before);
    map_release(&histories->open_polls);
    map_release(&histories->last_wakes);
    map_release(&histories->sees_ends);
    map_release(&histories->misses_idling);
    map_release(&histories->stop_reasons);
    VEC_RELEASE(histories->blackouts);
}

struct waker waker_of(const struct histories *histories, const struct poll *poll)
{
    if (poll->ready_by != READY_BY_WAKE)
        return (struct waker){WOKEN_BY_UNKNOWN, NULL_INT};
    int64_t ts_ns = poll_ready_ns(poll);
    struct poll_list history = history_of(histories, poll->waker_task_id);
    if (history.count > 0) {
        const struct poll *last =
            poll_at(history, history_before(histories, history, ts_ns, poll) - 1);
        /* Where only the end of the wait is known, the waker may have stopped by then. */
        bool is_in_it = last && (END_NS(last) >= ts_ns || poll->delay_ns == NULL_INT);
        return (struct waker){WOKEN_BY_TASK, poll->waker_task_id, is_in_it ? last : NULL};
    }
    if (model_process(histories->model, poll->process_id)->workers_drive_io != 1)
        return (struct waker){WOKEN_BY_DRIVER, NULL_INT};
    if (poll->ready_worker_id == NULL_SMALL)
        return (struct waker){WOKEN_BY_THREAD, NULL_INT};
    /* A task that ends wakes its parent without being named. The driver runs only between polls. */
    const struct poll *during = track_poll_near(track_of(&histories->tracks, poll->ready_worker_id),
                                                ts_ns, model_poll(histories->model, poll->poll_id));
    if (during && during->start_ns < ts_ns && during->task_id != poll->task_id &&
        during->task_id != NULL_INT)
        return (struct waker){WOKEN_BY_TASK, during->task_id, during};
    return (struct waker){WOKEN_BY_DRIVER, NULL_INT};
}

struct waker waker_without_poll(const struct histories *histories, const struct poll *poll)
{
    bool names_task =
        poll->ready_by == READY_BY_WAKE && history_of(histories, poll->waker_task_id).count > 0;
    return names_task ? (struct waker){WOKEN_BY_TASK, poll->waker_task_id}
                      : waker_of(histories, poll);
}

const struct last_wake *last_wake_of(const struct histories *histories, int64_t task_id)
{
    uint32_t number = map_get(&histories->last_wakes, (uint64_t)task_id);
    return number ? &histories->model->last_wakes.items[number - 1] : NULL;
}

int64_t end_of_last_wait(const struct histories *histories, const struct task *task,
                         const struct poll *last)
{
    const struct process *process = model_process(histories->model, task->process_id);
    int64_t start_ns = last ? END_NS(last) : process->start_ns;
    if (task->end_ns != NULL_INT && task->end_ns - start_ns < LEAST_LAST_WAIT_NS)
        return NULL_INT;
    /* A time-sliced task that stopped for no reason to wait was still ready, or had finished. */
    struct wait_story story = wait_story(histories, task->task_id, last);
    bool is_implied =
        last && process->preemptive != 1 && map_get(&histories->sees_ends, task->process_id);
    if (!(story.reason || story.stack_id || is_implied) || open_poll_of(histories, task->task_id))
        return NULL_INT;
    const struct last_wake *wake = last_wake_of(histories, task->task_id);
    return wake ? wake->ts_ns : task->end_ns != NULL_INT ? task->end_ns : process->end_ns;
}

const struct open_poll *open_poll_of(const struct histories *histories, int64_t task_id)
{
    uint32_t number = map_get(&histories->open_polls, (uint64_t)task_id);
    return number ? &histories->model->open_polls.items[number - 1] : NULL;
}

bool find_blackout(const struct histories *histories, struct blackout within,
                   struct blackout *found)
{
    size_t first = VEC_COUNT_BELOW(histories->blackouts, process_id, within.process_id);
    size_t end = VEC_COUNT_BELOW(histories->blackouts, process_id, within.process_id + 1);
    if (first == end)
        return false;
    SLICE(const struct blackout) own = {histories->blackouts.items + first, end - first};
    first = VEC_COUNT_BELOW(own, end_ns, within.start_ns + 1);
    end = VEC_COUNT_BELOW(own, start_ns, within.end_ns);
    if (first >= end)
        return false;
    *found = (struct blackout){within.process_id, MAX(own.items[first].start_ns, within.start_ns),
                               MIN(own.items[end - 1].end_ns, within.end_ns)};
    return true;
}

bool selection_keeps(const struct selection *selection, const struct histories *histories,
                     row_id process_id, const struct task *task, int64_t start_ns, int64_t end_ns)
{
    const struct model *model = histories->model;
    const struct process *process = model_process(model, process_id);
    if (start_ns > process->to_ns || end_ns < process->from_ns)
        return false;
    if (selection->spawn_loc &&
        !(task && task->spawn_loc &&
          location_has(model_text(model, task->spawn_loc), selection->spawn_loc)))
        return false;
    if (!selection->runtime)
        return true;
    const struct poll *poll = task ? poll_at(history_of(histories, task->task_id), 0) : NULL;
    return poll &&
           text_equal(model_text(model, model_runtime(model, poll->worker_id)), selection->runtime);
}

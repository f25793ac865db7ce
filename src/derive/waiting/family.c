#include "derive/waiting/family.h"

#include "containers/buf.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

static void find_programs(struct family *family)
{
    const struct model *model = family->model;
    struct map firsts = {0};
    family->programs = mem_zeroed(model->processes.count + 1, sizeof(row_id));
    VEC_EACH (process, model->processes) {
        uint64_t key = hash_mix((uint64_t)process->start_ns) + process->name;
        if (process->shares_workers != 1 || !process->name || !map_get(&firsts, key))
            map_put(&firsts, key, process->process_id);
        family->programs[process - model->processes.items] = map_get(&firsts, key);
    }
    map_release(&firsts);
}

/* "worker-{n}" for the thread "worker-7". False if its name ends in no number. */
static bool name_without_number(const struct model *model, const struct task *task,
                                struct buf *name)
{
    const char *text = model_text(model, task->name);
    if (!text || !runs_threads(model_process(model, task->process_id)))
        return false;
    size_t end = strlen(text) - text_ends_with(text, ")"), length = end;
    while (length > 0 && isdigit((unsigned char)text[length - 1]))
        length--;
    if (length == end || length == 0 || !strchr("-_#:/ (", text[length - 1]))
        return false;
    buf_truncate(name, 0);
    buf_printf(name, "%.*s{n}%s", (int)length, text, text + end);
    return true;
}

void add_class_names(struct model *model)
{
    struct buf name = {0};
    VEC_SCAN (task, model->tasks) {
        if (name_without_number(model, task, &name))
            model_string(model, name.data);
    }
    buf_release(&name);
}

static uint32_t class_index_for(struct family *family, struct map *numbers, const struct task *task)
{
    str_id name = task->name ? task->name : task->spawn_loc;
    struct buf shared = {0};
    if (name_without_number(family->model, task, &shared))
        name = strings_find(&family->model->strings, shared.data, shared.length);
    buf_release(&shared);
    size_t index = map_index(numbers, map_pair(program_of(family, task->process_id), name),
                             family->classes.count);
    if (index == family->classes.count)
        VEC_PUSH(family->classes, name, INT64_MAX, NULL_INT);
    struct task_class *peers = &family->classes.items[index];
    if (task->spawn_ns != NULL_INT && task->end_ns != NULL_INT) {
        peers->first_end_ns = MIN(peers->first_end_ns, task->end_ns);
        peers->last_spawn_ns = MAX(peers->last_spawn_ns, task->spawn_ns);
    }
    return (uint32_t)index;
}

static bool is_listed_spawn(const struct task *task)
{
    return task->helper != HELPER_PLAIN && task->is_internal != 1;
}

static uint32_t find_parent(const struct family *family, const struct task *task)
{
    uint32_t number = spawner_of(family->histories, task).task_number;
    const struct task *parent = task_numbered(family->histories, number);
    return parent && parent->spawn_ns < task->spawn_ns ? number : 0;
}

static void count_spawn(struct family *family, const struct task *task)
{
    uint32_t parent = relatives_of(family, task)->parent;
    if (!parent)
        return;
    struct relatives *parents = &family->relatives[parent - 1];
    parents->spawns_end += is_listed_spawn(task);
    family->classes.items[parents->class_index].has_markers |= task->helper == HELPER_MARKER;
}

/* A counting sort by parent. Each count becomes a start, which advances as spawns are added. */
static void list_spawns(struct family *family)
{
    const struct model *model = family->model;
    uint32_t count = 0;
    for (size_t i = 0; i < model->tasks.count; i++) {
        count += family->relatives[i].spawns_end;
        family->relatives[i].spawns_end = count - family->relatives[i].spawns_end;
    }
    family->spawns = mem_zeroed(count + 1, sizeof *family->spawns);
    VEC_SCAN (task, model->tasks) {
        uint32_t parent = relatives_of(family, task)->parent;
        if (parent && is_listed_spawn(task))
            family->spawns[family->relatives[parent - 1].spawns_end++] =
                (struct spawn){task->spawn_ns, task->helper == HELPER_MARKER};
    }
}

/* Backwards, so that each task's spans come out in order. */
static void link_spans(struct family *family)
{
    const struct model *model = family->model;
    for (size_t i = model->spans.count; i-- > 0;) {
        const struct task *task =
            task_with_id(family->histories, task_of_span(&model->spans.items[i]));
        if (task) {
            family->next_span[i] = relatives_of(family, task)->first_span;
            relatives_of(family, task)->first_span = (uint32_t)i + 1;
            family->classes.items[relatives_of(family, task)->class_index].has_spans = true;
        }
    }
}

/*
 * A rare span that encloses many spans of one name stands for the program or a connection:
 *
 *     serve    |-------------------------------------|
 *     request    |--|  |---|  |--|  |--|  |---|  |--|
 */
static void find_sessions(struct family *family, double fewest)
{
    const struct model *model = family->model;
    struct map by_name = {0}, by_parent = {0};
    VEC_SCAN (span, model->spans) {
        if (map_get(&by_name, map_pair(span->process_id, span->name)) < fewest)
            map_increment(&by_name, map_pair(span->process_id, span->name));
    }
    VEC_SCAN (span, model->spans) {
        size_t index = (size_t)(span - model->spans.items);
        family->is_rare[index] = map_get(&by_name, map_pair(span->process_id, span->name)) < fewest;
        family->is_session[index] |= span->is_connection == 1;
        const struct span *outer = model_span(model, span->enclosing_id);
        if (!outer)
            continue;
        size_t around = (size_t)(outer - model->spans.items);
        if (family->is_rare[around])
            map_increment(&by_parent, map_pair(outer->span_id, span->name));
        family->is_session[around] |=
            family->is_rare[around] &&
            map_get(&by_parent, map_pair(outer->span_id, span->name)) >= fewest;
    }
    map_release(&by_name);
    map_release(&by_parent);
}

void family_init(struct family *family, const struct histories *histories,
                 const struct thresholds *thresholds)
{
    const struct model *model = histories->model;
    *family =
        (struct family){model,
                        histories,
                        .relatives = mem_zeroed(model->tasks.count + 1, sizeof(struct relatives)),
                        .next_span = mem_zeroed(model->spans.count + 1, sizeof(uint32_t)),
                        .is_rare = mem_zeroed(model->spans.count + 1, sizeof(bool)),
                        .is_session = mem_zeroed(model->spans.count + 1, sizeof(bool))};
    find_programs(family);
    struct map numbers = {0};
    VEC_SCAN (task, model->tasks)
        *relatives_of(family, task) =
            (struct relatives){class_index_for(family, &numbers, task), find_parent(family, task)};
    map_release(&numbers);
    VEC_SCAN (task, model->tasks)
        count_spawn(family, task);
    list_spawns(family);
    link_spans(family);
    find_sessions(family, thresholds->fewest);
}

void family_release(struct family *family)
{
    VEC_RELEASE(family->classes);
    mem_free(family->relatives);
    mem_free(family->programs);
    mem_free(family->spawns);
    mem_free(family->next_span);
    mem_free(family->is_rare);
    mem_free(family->is_session);
}

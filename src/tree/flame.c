#include "tree/flame.h"

#include "containers/sort.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

struct flame_unit flame_unit_of(const struct path_query *query, const struct model *model)
{
    if (query->weighs_count)
        return (struct flame_unit){UNIT_NONE, "samples"};
    if (query->unit != UNIT_NONE)
        return (struct flame_unit){query->unit};
    return (struct flame_unit){UNIT_NONE,
                               path_query_has_periods(query, model) ? query->event : "samples"};
}

static uint32_t keep_text(struct flame *flame, const char *text)
{
    return interner_add(&flame->texts, text, strlen(text));
}

/* Addresses differ from run to run, so frames without a symbol go by their module. */
static uint32_t name_of(struct flame_builder *builder, const struct frame *frame)
{
    uint32_t number = map_get(&builder->names, frame->frame_id);
    if (number)
        return number;
    const char *module = model_text(builder->model, frame->module);
    struct buf name = {0};
    if (module)
        module = path_last_part(module);
    if (frame->symbol)
        buf_add_string(&name, model_text(builder->model, frame->symbol));
    else
        buf_printf(&name, "[unknown%s%s]", module ? " in " : "", module ? module : "");
    number = keep_text(builder->flame, buf_string(&name));
    map_put(&builder->names, frame->frame_id, number);
    buf_release(&name);
    return number;
}

/* A NULL frame is the mark of the recorder's work. */
static uint32_t child_of(struct flame_builder *builder, uint32_t parent, const struct frame *frame)
{
    struct flame *flame = builder->flame;
    uint32_t name = frame ? name_of(builder, frame) : keep_text(flame, "[the recorder's own work]");
    uint32_t key[] = {parent, name, frame ? frame->kind : KIND_RUNTIME};
    uint32_t index = interner_add(&flame->node_keys, key, sizeof key);
    if (index < flame->nodes.count)
        return index;
    struct flame_node node = {.name = interner_get(&flame->texts, name).bytes,
                              .parent = parent,
                              .id = index,
                              .depth = flame->nodes.items[parent].depth + 1,
                              .kind = (label)key[2],
                              .owner = frame ? frame->owner : 0,
                              .is_recorder = !frame || flame->nodes.items[parent].is_recorder};
    if (frame && frame->file) {
        uint32_t file = keep_text(flame, model_text(builder->model, frame->file));
        node.file = interner_get(&flame->texts, file).bytes;
    }
    VEC_ADD(flame->nodes, node);
    return index;
}

/* The recorder takes every dump and allocation itself, so there its frames do not mean its work. */
static bool is_recorders_work(const struct flame_builder *builder, const struct path *path)
{
    enum path_source source = builder->query->source;
    const struct stack *stack = model_stack(builder->model, path->stack_id);
    return source != PATHS_TASK_DUMPS && source != PATHS_ALLOCATIONS && source != PATHS_WAITING &&
           stack && stack->is_recorder > 0;
}

/* The mark goes under the last of the program's own frames, which is where it called the recorder.
 */
static void mark_recorder(struct path *path)
{
    size_t at = path->steps.count;
    VEC_PUSH(path->steps, NULL);
    for (; at > 0 && path->steps.items[at - 1].frame->owner != OWNER_OWN; at--)
        path->steps.items[at] = path->steps.items[at - 1];
    path->steps.items[at] = (struct path_step){0};
}

enum shade flame_shade(const struct flame_node *node)
{
    if (node->is_recorder)
        return SHADE_RECORDER;
    switch (node->kind) {
    case KIND_APP:
        if (!node->owner)
            return SHADE_RUNTIME; /* a state of a task, such as "[queued for a worker]" */
        return node->owner == OWNER_OWN   ? SHADE_OWN
               : node->owner == OWNER_STD ? SHADE_STD
                                          : SHADE_DEPENDENCY;
    case KIND_RUNTIME:
        return SHADE_RUNTIME;
    case KIND_LIBC:
        return SHADE_LIBC;
    case KIND_ALLOCATOR:
        return SHADE_ALLOCATOR;
    case KIND_KERNEL:
        return SHADE_KERNEL;
    default:
        return SHADE_UNKNOWN;
    }
}

static void add_root(struct flame *flame)
{
    if (flame->nodes.count == 0)
        VEC_PUSH(flame->nodes, .name = "all");
}

uint32_t flame_builder_add(struct flame_builder *builder, struct path *path)
{
    struct flame *flame = builder->flame;
    bool last_is_shown;
    if (path->weight == 0 ||
        !path_filter_apply(builder->filter, builder->model, path, &last_is_shown))
        return 0;
    if (flame->marks_recorder && is_recorders_work(builder, path))
        mark_recorder(path);
    add_root(flame);
    uint32_t at = 0;
    flame->nodes.items[at].total[builder->side] += path->weight;
    VEC_EACH (step, path->steps) {
        at = child_of(builder, at, step->frame);
        flame->nodes.items[at].total[builder->side] += path->weight;
    }
    flame->nodes.items[at].self[builder->side] += path->weight;
    return at;
}

void flame_builder_finish(struct flame_builder *builder)
{
    add_root(builder->flame);
    map_release(&builder->names);
}

static void add_path(struct path *path, void *builder)
{
    flame_builder_add(builder, path);
}

void flame_add(struct flame *flame, size_t side, const struct model *model,
               const struct path_query *query, struct path_filter *filter)
{
    struct flame_builder builder = {flame, side, model, query, filter};
    paths_visit(model, query, add_path, &builder);
    flame_builder_finish(&builder);
}

struct sibling {
    int64_t parent;
    const struct flame_node *node;
};

static int by_parent_and_name(const void *a, const void *b)
{
    const struct sibling *first = a, *second = b;
    if (first->parent != second->parent)
        return COMPARE(first->parent, second->parent);
    int order = strcmp(first->node->name, second->node->name);
    return order ? order : COMPARE(first->node->kind, second->node->kind);
}

void flame_sort(struct flame *flame)
{
    if (flame->nodes.count < 2)
        return;
    VEC(struct sibling) siblings = {0}, pending = {0};
    VEC(struct flame_node) sorted = {0};
    VEC_EACH_FROM (node, flame->nodes, 1)
        VEC_PUSH(siblings, node->parent, node);
    if (siblings.count > 1)
        qsort(siblings.items, siblings.count, sizeof(struct sibling), by_parent_and_name);
    /* In `pending`, a parent is an index into `sorted`. */
    VEC_PUSH(pending, 0, flame->nodes.items);
    while (pending.count > 0) {
        struct sibling next = pending.items[--pending.count];
        int64_t index = next.node - flame->nodes.items;
        size_t first = VEC_COUNT_BELOW(siblings, parent, index);
        for (size_t i = VEC_COUNT_BELOW(siblings, parent, index + 1); i-- > first;)
            VEC_PUSH(pending, (int64_t)sorted.count, siblings.items[i].node);
        VEC_ADD(sorted, *next.node);
        VEC_LAST(sorted)->parent = (uint32_t)next.parent;
    }
    VEC_RELEASE(flame->nodes);
    flame->nodes.any = sorted.any;
    VEC_RELEASE(siblings);
    VEC_RELEASE(pending);
}

void flame_release(struct flame *flame)
{
    VEC_RELEASE(flame->nodes);
    interner_release(&flame->node_keys);
    interner_release(&flame->texts);
}

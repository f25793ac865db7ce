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
void flame_add_name(struct buf *out, const struct model *model, const struct frame *frame)
{
    if (!frame)
        buf_add_string(out, "[the recorder's own work]");
    else if (frame->symbol)
        buf_add_string(out, model_text(model, frame->symbol));
    else if (frame->module)
        buf_printf(out, "[unknown in %s]", path_last_part(model_text(model, frame->module)));
    else
        buf_add_string(out, "[unknown]");
}

struct flame_builder {
    struct flame *flame;
    const struct model *model;
    const struct path_query *query;
    struct path_filter *filter;
    struct map names; /* by frame id */
};

static uint32_t name_of(struct flame_builder *builder, const struct frame *frame)
{
    row_id frame_id = frame ? frame->frame_id : 0;
    uint32_t number = map_get(&builder->names, frame_id);
    if (number)
        return number;
    struct buf name = {0};
    flame_add_name(&name, builder->model, frame);
    number = keep_text(builder->flame, buf_string(&name));
    map_put(&builder->names, frame_id, number);
    buf_release(&name);
    return number;
}

/* A NULL frame is the mark of the recorder's work. */
static uint32_t child_of(struct flame_builder *builder, uint32_t parent, const struct frame *frame)
{
    struct flame *flame = builder->flame;
    uint32_t name = name_of(builder, frame);
    uint32_t key[] = {parent, name, frame ? frame->kind : KIND_RUNTIME};
    uint32_t index = interner_add(&flame->node_keys, key, sizeof key);
    if (index < flame->nodes.count)
        return index;
    struct flame_node node = {.name = interner_get(&flame->texts, name).bytes,
                              .parent = parent,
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

/* The recorder takes every dump and allocation itself, so in those its frames are not overhead. */
static bool is_recorders_work(const struct path *path, const struct model *model,
                              enum path_source source)
{
    const struct stack *stack = model_stack(model, path->stack_id);
    return source != PATHS_TASK_DUMPS && source != PATHS_ALLOCATIONS && source != PATHS_WAITING &&
           stack && stack->is_recorder > 0;
}

/* The mark goes under the program's last own frame, which is where it called the recorder. */
void flame_mark_recorder(struct path *path, const struct model *model,
                         const struct path_query *query)
{
    if (!is_recorders_work(path, model, query->source))
        return;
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

static void add_path(struct path *path, void *context)
{
    struct flame_builder *builder = context;
    struct flame *flame = builder->flame;
    bool last_is_shown;
    if (path->weight == 0 ||
        !path_filter_apply(builder->filter, builder->model, path, &last_is_shown))
        return;
    if (flame->marks_recorder)
        flame_mark_recorder(path, builder->model, builder->query);
    uint32_t at = 0;
    flame->nodes.items[at].total += path->weight;
    VEC_EACH (step, path->steps) {
        at = child_of(builder, at, step->frame);
        flame->nodes.items[at].total += path->weight;
    }
    flame->nodes.items[at].self += path->weight;
}

void flame_add(struct flame *flame, const struct model *model, const struct path_query *query,
               struct path_filter *filter)
{
    struct flame_builder builder = {flame, model, query, filter};
    if (flame->nodes.count == 0)
        VEC_PUSH(flame->nodes, .name = "all");
    paths_visit(model, query, add_path, &builder);
    map_release(&builder.names);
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

#include "tree/flame.h"

#include "containers/map.h"
#include "containers/sort.h"

#include <stdlib.h>
#include <string.h>

struct flame_builder {
    struct flame *flame;
    size_t side;
    const struct model *model;
    struct path_filter *filter;
    struct map names; /* by frame id */
};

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
    if (module && strrchr(module, '/'))
        module = strrchr(module, '/') + 1;
    if (frame->symbol)
        buf_add_string(&name, model_text(builder->model, frame->symbol));
    else
        buf_printf(&name, "[unknown%s%s]", module ? " in " : "", module ? module : "");
    number = keep_text(builder->flame, buf_string(&name));
    map_put(&builder->names, frame->frame_id, number);
    buf_release(&name);
    return number;
}

static uint32_t child_of(struct flame_builder *builder, uint32_t parent, const struct frame *frame)
{
    struct flame *flame = builder->flame;
    uint32_t key[] = {parent, name_of(builder, frame), frame->kind};
    uint32_t index = interner_add(&flame->node_keys, key, sizeof key);
    if (index < flame->nodes.count)
        return index;
    struct flame_node node = {.name = interner_get(&flame->texts, key[1]).bytes,
                              .parent = parent,
                              .depth = flame->nodes.items[parent].depth + 1,
                              .kind = frame->kind,
                              .owner = frame->owner};
    if (frame->file) {
        uint32_t file = keep_text(flame, model_text(builder->model, frame->file));
        node.file = interner_get(&flame->texts, file).bytes;
    }
    VEC_ADD(flame->nodes, node);
    return index;
}

static void add_path(struct path *path, void *context)
{
    struct flame_builder *builder = context;
    bool last_is_shown;
    if (path->weight == 0 ||
        !path_filter_apply(builder->filter, builder->model, path, &last_is_shown))
        return;
    uint32_t at = 0;
    builder->flame->nodes.items[at].total[builder->side] += path->weight;
    VEC_EACH (step, path->steps) {
        at = child_of(builder, at, step->frame);
        builder->flame->nodes.items[at].total[builder->side] += path->weight;
    }
    builder->flame->nodes.items[at].self[builder->side] += path->weight;
}

void flame_add(struct flame *flame, size_t side, const struct model *model,
               const struct path_query *query, struct path_filter *filter)
{
    struct flame_builder builder = {flame, side, model, filter};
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

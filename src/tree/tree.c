/*
 * Top-down, a node is a function under its callers, and its total is all the weight through it.
 * Bottom-up, a root is a function with its self weight, and a node under it is the part of that
 * weight that came through one caller. A path adds to a node once, so recursion is never counted
 * twice.
 */
#include "tree/tree.h"

#include "containers/map.h"
#include "containers/sort.h"
#include "tree/names.h"

#include <math.h>

struct node {
    uint32_t parent; /* 1 + an index, or 0 */
    int32_t depth;
    struct path_step step; /* without a frame, it is a thread, or a path with no step left */
    row_id thread_id;
    int64_t total, self, count;
};

/* For the roots of a bottom-up tree: all the weight of a function, wherever it is on a path. */
struct inclusive {
    int64_t weight;
    size_t last_path;
};

struct builder {
    const struct model *model;
    struct tree_request *request;
    struct tree *tree;
    VEC(struct node) nodes;
    struct interner node_keys;
    VEC(struct inclusive) functions;
    struct interner function_keys;
    size_t paths;
};

static uint32_t child_of(struct builder *builder, uint32_t parent, struct path_step step,
                         row_id thread_id)
{
    uint64_t key[] = {map_pair(parent, thread_id), step.frame ? function_key(step.frame) : 0,
                      step.site ? map_pair(step.site->file, (uint32_t)step.site->line)
                                : map_pair(0, (uint32_t)NULL_SMALL)};
    uint32_t number = interner_add(&builder->node_keys, key, sizeof key);
    int32_t depth = parent ? builder->nodes.items[parent - 1].depth + 1 : 0;
    if (number > builder->nodes.count)
        VEC_PUSH(builder->nodes, parent, depth, step, thread_id);
    return number;
}

static struct inclusive *inclusive_of(struct builder *builder, uint32_t parent,
                                      const struct frame *frame)
{
    uint64_t key[] = {parent, function_key(frame)};
    uint32_t number = interner_add(&builder->function_keys, key, sizeof key);
    VEC_EXTEND(builder->functions, number);
    return &builder->functions.items[number - 1];
}

static void add_top_down(struct builder *builder, uint32_t at, const struct path *path,
                         int64_t count)
{
    bool counts_calls = builder->request->query.source == PATHS_CALLS;
    VEC_EACH (step, path->steps) {
        at = child_of(builder, at, *step, 0);
        builder->nodes.items[at - 1].total += path->weight;
        builder->nodes.items[at - 1].count +=
            !counts_calls || step == VEC_LAST(path->steps) ? count : 0;
    }
    builder->nodes.items[at - 1].self += path->weight;
}

static void add_bottom_up(struct builder *builder, uint32_t top, const struct path *path,
                          int64_t count)
{
    uint32_t at = top;
    const struct frame *site = NULL;
    builder->paths++;
    for (size_t i = path->steps.count; i-- > 0;) {
        const struct frame *frame = path->steps.items[i].frame;
        at = child_of(builder, at, (struct path_step){frame, site}, 0);
        builder->nodes.items[at - 1].self += path->weight;
        builder->nodes.items[at - 1].count += count;
        site = path->steps.items[i].site;
        struct inclusive *function = frame ? inclusive_of(builder, top, frame) : NULL;
        if (function && function->last_path != builder->paths)
            *function = (struct inclusive){function->weight + path->weight, builder->paths};
    }
}

static void add_path(struct path *path, void *context)
{
    struct builder *builder = context;
    struct tree_request *request = builder->request;
    bool last_is_shown;
    builder->tree->weight += path->weight;
    builder->tree->count += path->count;
    if (!path_filter_apply(&request->filter, builder->model, path, &last_is_shown))
        return;
    builder->tree->shown_weight += path->weight;
    int64_t count = last_is_shown || request->query.source != PATHS_CALLS ? path->count : 0;
    uint32_t top =
        path->thread_id ? child_of(builder, 0, (struct path_step){0}, path->thread_id) : 0;
    if (top) {
        builder->nodes.items[top - 1].total += path->weight;
        builder->nodes.items[top - 1].count += path->count;
    }
    if (path->steps.count == 0)
        VEC_PUSH(path->steps, 0);
    (request->bottom_up ? add_bottom_up : add_top_down)(builder, top, path, count);
}

static void add_name(struct buf *out, const struct model *model, const struct node *node)
{
    if (node->thread_id)
        add_thread_name(out, model, node->thread_id);
    else if (node->step.frame)
        add_frame_name(out, model, node->step.frame);
    else
        buf_add_string(out, "(folded frames only)");
}

static struct cell cell_of(int64_t value)
{
    return value < 0 ? (struct cell){0} : cell_integer(value);
}

static struct cell share_of(const struct tree *tree, int64_t weight)
{
    return weight < 0 || tree->weight == 0
               ? (struct cell){0}
               : cell_real(round(1e4 * (double)weight / (double)tree->weight) / 100);
}

/* A sampled frame's line is wherever the sample fell, which says nothing about its function. */
static int32_t line_of_function(const struct builder *builder, const struct frame *frame)
{
    if (!frame)
        return NULL_SMALL;
    return frame->function_line > 0 || builder->request->query.source != PATHS_CALLS
               ? frame->function_line
               : frame->line;
}

static int64_t total_of(struct builder *builder, const struct node *node)
{
    if (!builder->request->bottom_up || node->thread_id)
        return node->total;
    bool is_root = !node->parent || builder->nodes.items[node->parent - 1].thread_id;
    return is_root && node->step.frame
               ? inclusive_of(builder, node->parent, node->step.frame)->weight
               : NULL_INT;
}

static void add_row(struct builder *builder, const struct node *node)
{
    const struct model *model = builder->model;
    const struct frame *frame = node->step.frame, *site = node->step.site;
    int64_t total = total_of(builder, node), self = node->thread_id ? NULL_INT : node->self;
    struct buf name = {0};
    add_name(&name, model, node);
    struct cell cells[] = {
        cell_integer(node - builder->nodes.items + 1),
        cell_of(node->parent ? node->parent : NULL_INT),
        cell_integer(node->depth),
        cell_text(buf_string(&name)),
        cell_text(frame ? model_text(model, frame->file) : NULL),
        cell_of(line_of_function(builder, frame)),
        cell_text(site ? model_text(model, site->file) : NULL),
        cell_of(site ? site->line : NULL_SMALL),
        cell_of(total),
        cell_of(self),
        share_of(builder->tree, total),
        share_of(builder->tree, self),
        cell_integer(node->count),
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        grid_add_cell(&builder->tree->rows, cells[i]);
    buf_release(&name);
}

/* The nodes that are shown, by parent and then heaviest first. Values are their indexes. */
static keyed_vec order_children(const struct builder *builder)
{
    const struct tree_request *request = builder->request;
    keyed_vec order = {0};
    VEC_EACH (node, builder->nodes) {
        int64_t weight = request->bottom_up && !node->thread_id ? node->self : node->total;
        if ((double)weight * 100 >= request->least_percent * (double)builder->tree->weight &&
            node->depth - request->query.by_thread < request->most_depth)
            VEC_PUSH(order, -weight, (uint64_t)(node - builder->nodes.items));
    }
    sort_keyed(order.items, order.count);
    VEC_EACH (entry, order)
        entry->key = builder->nodes.items[entry->value].parent;
    sort_keyed(order.items, order.count);
    return order;
}

static void add_rows(struct builder *builder)
{
    keyed_vec order = order_children(builder);
    VEC(uint64_t) pending = {0};
    for (int64_t parent = 0;;) {
        size_t first = VEC_COUNT_BELOW(order, key, parent);
        for (size_t i = VEC_COUNT_BELOW(order, key, parent + 1); i-- > first;)
            VEC_ADD(pending, order.items[i].value);
        if (pending.count == 0)
            break;
        uint64_t index = pending.items[--pending.count];
        add_row(builder, &builder->nodes.items[index]);
        parent = (int64_t)index + 1;
    }
    VEC_RELEASE(pending);
    VEC_RELEASE(order);
}

void tree_build(struct tree *tree, const struct model *model, struct tree_request *request)
{
    static const char *const columns[] = {"node",      "parent",    "depth",     "name",  "file",
                                          "line",      "call_file", "call_line", "total", "self",
                                          "total_pct", "self_pct",  "count"};
    struct builder builder = {model, request, tree};

    for (size_t i = 0; i < COUNT_OF(columns); i++)
        grid_add_column(&tree->rows, columns[i]);
    paths_visit(model, &request->query, add_path, &builder);
    add_rows(&builder);
    VEC_RELEASE(builder.nodes);
    VEC_RELEASE(builder.functions);
    interner_release(&builder.node_keys);
    interner_release(&builder.function_keys);
}

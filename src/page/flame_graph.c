#include "page/flame_graph.h"

#include "containers/sort.h"
#include "text/json.h"
#include "text/shorten.h"
#include "text/text.h"

#include <string.h>

enum { MOST_NODES = 8000, LONGEST_NAME = 300 };

struct collector {
    struct flame_stacks *stacks;
    size_t side;
    const struct model *model;
    const struct path_query *query;
    struct map *numbers;
    struct path_filter filters[FLAME_GRAPHS];
    struct path copy;
    struct map places; /* by frame id, and by whether the frame is the recorder's work */
};

static uint32_t keep_text(struct flame_stacks *stacks, const char *text)
{
    return text ? interner_add(&stacks->texts, text, strlen(text)) : 0;
}

/* Returns 1 + the place's index. A NULL frame marks the recorder's work. */
static uint32_t place_of(struct collector *collector, const struct frame *frame, bool is_recorder)
{
    struct flame_stacks *stacks = collector->stacks;
    uint64_t key = map_pair(frame ? frame->frame_id : 0, is_recorder);
    uint32_t number = map_get(&collector->places, key);
    if (number)
        return number;
    struct buf name = {0};
    flame_add_name(&name, collector->model, frame);
    struct flame_place place = {keep_text(stacks, buf_string(&name)), .shade = SHADE_RECORDER};
    buf_release(&name);
    if (frame) {
        place.file = keep_text(stacks, model_text(collector->model, frame->file));
        place.line = place.file ? MAX(frame->line, 0) : 0;
        place.shade = flame_shade(&(struct flame_node){
            .kind = frame->kind, .owner = frame->owner, .is_recorder = is_recorder});
    }
    uint32_t function[] = {place.name, frame ? frame->kind : 0};
    place.function = interner_add(&stacks->functions, function, sizeof function);
    number = interner_add(&stacks->place_keys, &place, sizeof place);
    if (number > stacks->places.count)
        VEC_ADD(stacks->places, place);
    map_put(&collector->places, key, number);
    return number;
}

/*
 * Dependencies that lead to the program's first frame, such as a web server's, are plumbing too.
 * In a stack of waiting, a frame without an owner starts the stack of another task.
 */
static void fold_leading_dependencies(struct path *path)
{
    struct path_step *steps = path->steps.items;
    size_t kept = 0, start = 0;
    bool has_own = false;
    for (size_t i = 0; i < path->steps.count; i++) {
        const struct frame *frame = steps[i].frame;
        if (frame->owner == OWNER_OWN && !has_own) {
            size_t end = kept;
            for (kept = start; start < end; start++) {
                if (steps[start].frame->owner != OWNER_DEPENDENCY)
                    steps[kept++] = steps[start];
            }
            has_own = true;
        }
        steps[kept++] = steps[i];
        if (frame->kind == KIND_APP && !frame->owner) {
            start = kept;
            has_own = false;
        }
    }
    path->steps.count = kept;
}

static void add_steps(struct collector *collector, const struct path *path, enum flame_graph graph)
{
    struct flame_stacks *stacks = collector->stacks;
    struct path *copy = &collector->copy;
    bool last_is_shown, is_recorder = false;
    copy->stack_id = path->stack_id;
    copy->steps.count = 0;
    VEC_EACH (step, path->steps)
        VEC_ADD(copy->steps, *step);
    if (graph != GRAPH_LINES)
        path_filter_apply(&collector->filters[graph], collector->model, copy, &last_is_shown);
    if (graph == GRAPH_FOLDED)
        fold_leading_dependencies(copy);
    flame_mark_recorder(copy, collector->model, collector->query);
    VEC_EACH (step, copy->steps) {
        is_recorder |= !step->frame;
        uint32_t place = place_of(collector, step->frame, is_recorder);
        if (graph != GRAPH_LINES || stacks->places.items[place - 1].line > 0)
            VEC_ADD(stacks->steps, place);
    }
    VEC_ADD(stacks->steps, 0);
}

static void add_path(struct path *path, void *context)
{
    struct collector *collector = context;
    struct flame_stacks *stacks = collector->stacks;
    struct flame_stack stack = {0};
    if (path->weight == 0)
        return;
    for (enum flame_graph graph = 0; graph < FLAME_GRAPHS; graph++) {
        stack.first_step[graph] = stacks->steps.count;
        add_steps(collector, path, graph);
    }
    stack.weight[collector->side] = path->weight;
    stacks->total[collector->side] += path->weight;
    VEC_ADD(stacks->all, stack);
    map_put(collector->numbers, path->stack_id, (uint32_t)stacks->all.count);
}

void flame_stacks_add(struct flame_stacks *stacks, size_t side, const struct model *model,
                      const struct path_query *query, struct map *numbers)
{
    struct collector collector = {stacks, side, model, query, numbers};
    collector.filters[GRAPH_WHOLE].keeps_plumbing = true;
    paths_visit(model, query, add_path, &collector);
    for (enum flame_graph graph = 0; graph < FLAME_GRAPHS; graph++)
        path_filter_release(&collector.filters[graph]);
    VEC_RELEASE(collector.copy.steps);
    map_release(&collector.places);
}

/* A node that may yet be listed. */
struct bud {
    size_t from, to; /* the stacks that pass through it, in the grower's order */
    uint32_t place, depth;
    int32_t parent;
    double share; /* the larger of its shares in the two runs, so that both runs count equally */
};

struct grower {
    struct flame_stacks *stacks;
    enum flame_graph graph;
    keyed_vec order; /* values are indexes of stacks */
    VEC(struct bud) buds;
    int32_t listed;
    struct buf *nodes, functions;
    struct map function_indexes;
};

static void add_clipped(struct buf *out, const char *text,
                        void (*shorten)(struct buf *, const char *), int32_t line)
{
    struct buf shortened = {0}, safe = {0}, clipped = {0};
    shorten(&shortened, text);
    text_add_escaped(&safe, buf_string(&shortened));
    text_add_clipped(&clipped, buf_string(&safe), LONGEST_NAME);
    if (line > 0)
        buf_printf(&clipped, ":%d", line);
    json_add_string_member(out, NULL, buf_string(&clipped));
    buf_release(&shortened);
    buf_release(&safe);
    buf_release(&clipped);
}

/* Lists each function once, as its short name, full name, file and colour. Place 0 is the root. */
static size_t function_index(struct grower *grower, uint32_t number)
{
    static const char *const shades[SHADE_COUNT] = {"own",     "dependency", "std",
                                                    "runtime", "libc",       "allocator",
                                                    "kernel",  "unknown",    "recorder"};
    const struct flame_stacks *stacks = grower->stacks;
    struct buf *out = &grower->functions;
    struct flame_place place =
        number ? stacks->places.items[number - 1] : (struct flame_place){.shade = SHADE_UNKNOWN};
    bool has_line = grower->graph == GRAPH_LINES;
    uint64_t key =
        has_line ? number : map_pair(place.function, place.file * SHADE_COUNT + place.shade);
    size_t known = grower->function_indexes.count;
    size_t index = map_index(&grower->function_indexes, key, known);
    if (index < known)
        return index;
    const char *name = number ? interner_get(&stacks->texts, place.name).bytes : "all";
    json_open(out, NULL, '[');
    add_clipped(out, name, shorten_symbol, 0);
    add_clipped(out, name, buf_add_string, 0);
    add_clipped(out, place.file ? interner_get(&stacks->texts, place.file).bytes : "", shorten_path,
                has_line ? place.line : 0);
    json_add_string_member(out, NULL, shades[place.shade]);
    buf_add_char(out, ']');
    return index;
}

static uint32_t step_of(const struct grower *grower, size_t at, uint32_t depth)
{
    const struct flame_stack *stack = &grower->stacks->all.items[grower->order.items[at].value];
    return grower->stacks->steps.items[stack->first_step[grower->graph] + depth];
}

static double share_of(const struct grower *grower, size_t from, size_t to)
{
    double share = 0;
    for (size_t side = 0; side < FLAME_SIDES; side++) {
        double weight = 0;
        for (size_t i = from; grower->stacks->total[side] > 0 && i < to; i++)
            weight += (double)grower->stacks->all.items[grower->order.items[i].value].weight[side];
        share = MAX(share, weight / (double)MAX(grower->stacks->total[side], 1));
    }
    return share;
}

/* Lists the node, and divides its stacks among its callees, which become buds. */
static void open_bud(struct grower *grower, struct bud bud)
{
    struct flame_stacks *stacks = grower->stacks;
    struct keyed *order = grower->order.items;
    int32_t node = grower->listed++;
    json_open(grower->nodes, NULL, '[');
    json_add_integer(grower->nodes, NULL, bud.parent);
    json_add_integer(grower->nodes, NULL, (int64_t)function_index(grower, bud.place));
    buf_add_char(grower->nodes, ']');
    for (size_t i = bud.from; i < bud.to; i++) {
        uint32_t step = step_of(grower, i, bud.depth);
        stacks->all.items[order[i].value].end[grower->graph] = step ? ~node : node;
        order[i].key =
            step && grower->graph != GRAPH_LINES ? stacks->places.items[step - 1].function : step;
    }
    sort_keyed(order + bud.from, bud.to - bud.from);
    for (size_t from = bud.from, to = from; from < bud.to; from = to) {
        while (to < bud.to && order[to].key == order[from].key)
            to++;
        if (order[from].key)
            VEC_PUSH(grower->buds, from, to, step_of(grower, from, bud.depth), bud.depth + 1, node,
                     share_of(grower, from, to));
    }
}

/* Opens the buds that are nearly as wide as the widest, and then their callees that are as wide. */
static void open_widest_buds(struct grower *grower)
{
    double least = 0;
    size_t kept = 0;
    VEC_EACH (bud, grower->buds)
        least = MAX(least, 0.9 * bud->share);
    for (size_t i = 0; i < grower->buds.count && grower->listed < MOST_NODES; i++) {
        if (grower->buds.items[i].share >= least)
            open_bud(grower, grower->buds.items[i]);
        else
            grower->buds.items[kept++] = grower->buds.items[i];
    }
    grower->buds.count = kept;
}

void flame_graphs_add_json(struct buf *out, struct flame_stacks *stacks)
{
    static const char *const keys[FLAME_GRAPHS] = {"folded", "whole", "lines"};
    for (enum flame_graph graph = 0; graph < FLAME_GRAPHS; graph++) {
        struct grower grower = {stacks, graph, .nodes = out};
        for (size_t i = 0; i < stacks->all.count; i++)
            VEC_PUSH(grower.order, 0, i);
        VEC_PUSH(grower.buds, .to = stacks->all.count, .parent = -1);
        json_open(out, keys[graph], '{');
        json_open(out, "nodes", '[');
        while (grower.buds.count > 0 && grower.listed < MOST_NODES)
            open_widest_buds(&grower);
        buf_printf(out, "],\"functions\":[%s]}", buf_string(&grower.functions));
        VEC_RELEASE(grower.order);
        VEC_RELEASE(grower.buds);
        buf_release(&grower.functions);
        map_release(&grower.function_indexes);
    }
}

void flame_stacks_release(struct flame_stacks *stacks)
{
    VEC_RELEASE(stacks->all);
    VEC_RELEASE(stacks->steps);
    VEC_RELEASE(stacks->places);
    interner_release(&stacks->texts);
    interner_release(&stacks->place_keys);
    interner_release(&stacks->functions);
}

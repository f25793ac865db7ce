/*
 * The page's flame graphs. Stacks are kept as lists, and a graph is grown from its root, widest
 * frame first, so the many frames that the page has no room for are never made.
 */
#pragma once

#include "tree/flame.h"

/* A graph of one input uses the first side only. A differential one has before and after. */
enum { FLAME_SIDES = 2 };

enum flame_graph {
    GRAPH_FOLDED, /* without the plumbing of runtimes and libraries */
    GRAPH_WHOLE,
    GRAPH_LINES, /* of the frames that have a line, and apart by it. It is searched, not drawn */
    FLAME_GRAPHS
};

/* A line of a function. */
struct flame_place {
    uint32_t name, file; /* in the texts; the file may be 0 */
    int32_t line;
    enum shade shade;
    uint32_t function; /* the same for the places that are drawn as one frame */
};

struct flame_stack {
    size_t first_step[FLAME_GRAPHS];
    int64_t weight[FLAME_SIDES];
    int32_t end[FLAME_GRAPHS]; /* its last node, or the complement of its nearest listed caller */
};

/* A zeroed one is empty. It outlives its models. */
struct flame_stacks {
    VEC(struct flame_stack) all;
    VEC(uint32_t) steps; /* each is 1 + the index of a place, and a 0 ends a stack */
    VEC(struct flame_place) places;
    struct interner texts, place_keys, functions;
    int64_t total[FLAME_SIDES];
};

/* Adds the paths of a resolved query. `numbers` gets 1 + a stack's index by its id in the model. */
void flame_stacks_add(struct flame_stacks *stacks, size_t side, const struct model *model,
                      const struct path_query *query, struct map *numbers);

/* Adds the members "folded", "whole" and "lines", and sets the stacks' ends. */
void flame_graphs_add_json(struct buf *out, struct flame_stacks *stacks);

void flame_stacks_release(struct flame_stacks *stacks);

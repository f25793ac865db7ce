/* A flame graph for each source of stacks that the input has, or that both of two inputs have. */
#pragma once

#include "page/flame_moments.h"
#include "tree/flame.h"

/* The nodes in which some paths end, one in each graph. */
struct flame_stack {
    uint32_t folded, whole;
    int64_t weight[FLAME_SIDES];
};

/* No two end in the same nodes. */
struct flame_stacks {
    VEC(struct flame_stack) all;
    struct map numbers; /* 1 + an index, by the pair of nodes */
};

struct source_flames {
    struct flame folded, whole; /* without and with runtime and library plumbing */
    struct flame_stacks stacks;
    flame_moments moments; /* none in a comparison */
    char *event, *noun;
    enum unit unit;
    size_t sides; /* how many inputs have it, in that event and unit */
};

/* A zeroed one is empty. */
struct flames {
    struct source_flames sources[PATHS_WAITING + 1];
    size_t sides;
    int64_t duration_ns[FLAME_SIDES];
    struct buf json; /* made once, however many pages are written */
};

/* Call it once, or for a comparison twice. The model is not needed afterwards. */
void flames_add_side(struct flames *flames, struct model *model);

/* Adds the members "flames" and "sideDurations". */
void flames_add_json(struct buf *out, struct flames *flames);

void flames_release(struct flames *flames);

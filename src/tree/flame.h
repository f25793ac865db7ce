/* Call paths merged by function name, as a flame graph shows them. It outlives its models. */
#pragma once

#include "tree/filter.h"

/* A graph of one input uses the first side only. A differential one has before and after. */
enum { FLAME_SIDES = 2 };

struct flame_node {
    const char *name; /* in full */
    const char *file; /* or NULL */
    uint32_t parent;  /* an index; the root is its own parent */
    int32_t depth;
    label kind, owner;
    int64_t total[FLAME_SIDES], self[FLAME_SIDES];
};

/* A zeroed one is empty. Node 0 is the root. Paths without a shown step are its self weight. */
struct flame {
    VEC(struct flame_node) nodes;
    struct interner node_keys, texts;
};

/* The query must be resolved. */
void flame_add(struct flame *flame, size_t side, const struct model *model,
               const struct path_query *query, struct path_filter *filter);

/* Puts the nodes in preorder, with siblings by name. Nothing can be added after that. */
void flame_sort(struct flame *flame);

void flame_release(struct flame *flame);

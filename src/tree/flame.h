/* Call paths merged by function name, as a flame graph shows them. It outlives its models. */
#pragma once

#include "containers/map.h"
#include "tree/filter.h"

/* A graph of one input uses the first side only. A differential one has before and after. */
enum { FLAME_SIDES = 2 };

struct flame_node {
    const char *name; /* in full */
    const char *file; /* or NULL */
    uint32_t parent;  /* an index; the root is its own parent */
    uint32_t id;      /* its index before the nodes were sorted */
    int32_t depth;
    label kind, owner;
    bool is_recorder; /* it is the mark of the recorder's work, or lies under one */
    int64_t total[FLAME_SIDES], self[FLAME_SIDES];
};

/* Whose code a box is, which gives its colour. */
enum shade {
    SHADE_OWN,
    SHADE_DEPENDENCY,
    SHADE_STD,
    SHADE_RUNTIME,
    SHADE_LIBC,
    SHADE_ALLOCATOR,
    SHADE_KERNEL,
    SHADE_UNKNOWN,
    SHADE_RECORDER,
    SHADE_COUNT
};

enum shade flame_shade(const struct flame_node *node);

/* A zeroed one is empty. Node 0 is the root. Paths without a shown step are its self weight. */
struct flame {
    VEC(struct flame_node) nodes;
    struct interner node_keys, texts;
    bool marks_recorder; /* the recorder's work goes under a frame that says so */
};

struct flame_unit {
    enum unit unit;
    const char *noun; /* of UNIT_NONE, such as "samples" or "cycles"; it may be the model's */
};

/* What the weights of a resolved query are. */
struct flame_unit flame_unit_of(const struct path_query *query, const struct model *model);

/* Adds the paths of one query, one at a time. */
struct flame_builder {
    struct flame *flame;
    size_t side;
    const struct model *model;
    const struct path_query *query;
    struct path_filter *filter;
    struct map names; /* by frame id */
};

/* Filters the path in place. Returns the id of the node that it ends in, or 0 if it is dropped. */
uint32_t flame_builder_add(struct flame_builder *builder, struct path *path);
void flame_builder_finish(struct flame_builder *builder);

/* The query must be resolved. */
void flame_add(struct flame *flame, size_t side, const struct model *model,
               const struct path_query *query, struct path_filter *filter);

/* Puts the nodes in preorder, with siblings by name. Nothing can be added after that. */
void flame_sort(struct flame *flame);

void flame_release(struct flame *flame);

/* Call paths merged by function name, as a flame graph shows them. It outlives its models. */
#pragma once

#include "containers/buf.h"
#include "containers/map.h"
#include "tree/filter.h"

struct flame_node {
    const char *name; /* in full */
    const char *file; /* or NULL */
    uint32_t parent;  /* an index; the root is its own parent */
    int32_t depth;
    label kind, owner;
    bool is_recorder; /* it is the mark of the recorder's work, or lies under one */
    int64_t total, self;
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

/* A NULL frame is the mark of the recorder's work. */
void flame_add_name(struct buf *out, const struct model *model, const struct frame *frame);

/* If the path is the recorder's work, it gets a step without a frame where that work starts. */
void flame_mark_recorder(struct path *path, const struct model *model,
                         const struct path_query *query);

/* The query must be resolved. */
void flame_add(struct flame *flame, const struct model *model, const struct path_query *query,
               struct path_filter *filter);

/* Puts the nodes in preorder, with siblings by name. Nothing can be added after that. */
void flame_sort(struct flame *flame);

void flame_release(struct flame *flame);

/* A call tree, as rows in the order that they are shown. */
#pragma once

#include "text/grid.h"
#include "tree/filter.h"

struct tree_request {
    struct path_query query;
    struct path_filter filter;
    bool bottom_up;
    int64_t most_depth;   /* levels of functions */
    double least_percent; /* of all the weight, before any filter */
};

/*
 * The columns of `rows` are node, parent, depth, name, file, line, call_file, call_line, total,
 * self, total_pct, self_pct and count. The call site is that of the edge to the parent: top-down
 * it lies in the parent, and bottom-up in the row's own function.
 */
struct tree {
    struct grid rows;

    int64_t weight, count; /* of every path, filtered or not */
    int64_t shown_weight;
};

/* Fills a zeroed tree, whose rows the caller releases. The query must be resolved. */
void tree_build(struct tree *tree, const struct model *model, struct tree_request *request);

#pragma once

#include "tree/tree.h"

/* The tree for a terminal, a line for each node. */
void tree_add_text(struct buf *out, const struct tree *tree, const struct tree_request *request);

/* A flame graph as one SVG file, with no script and no outside resource. */
#pragma once

#include "tree/flame.h"

/* The flame must be sorted, and have some weight. The subtitle may be NULL. */
void svg_add(struct buf *out, const struct flame *flame, const struct path_query *query,
             const char *subtitle);

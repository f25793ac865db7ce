/* A flame graph as one SVG file, with no outside resource. Its script only zooms and searches. */
#pragma once

#include "tree/flame.h"

/* The flame must be sorted, and have some weight. The subtitle may be NULL. */
void svg_add(struct buf *out, const struct flame *flame, const struct path_query *query,
             struct flame_unit unit, const char *subtitle);

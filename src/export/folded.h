/* Folded stacks, as flamegraph.pl, inferno and speedscope read them: `root;callee;leaf 12`. */
#pragma once

#include "tree/flame.h"

/* The name under which weight without a frame is exported, so that it still counts. */
#define NO_STACK "[no stack]"

/* The flame must be sorted. */
void folded_add(struct buf *out, const struct flame *flame);

/* A flame graph for each source of stacks that the input has, or that both of two inputs have. */
#pragma once

#include "tree/flame.h"

struct source_flames {
    struct flame folded, whole; /* without and with runtime and library plumbing */
    char *event;
    enum unit unit;
    size_t sides; /* how many inputs have it, in that event and unit */
};

/* A zeroed one is empty. */
struct flames {
    struct source_flames sources[PATHS_OTHER + 1];
    size_t sides;
    int64_t duration_ns[FLAME_SIDES];
};

/* Call it once, or for a comparison twice. The model is not needed afterwards. */
void flames_add_side(struct flames *flames, const struct model *model);

/* Adds the members "flames" and "sideDurations". */
void flames_add_json(struct buf *out, struct flames *flames);

void flames_release(struct flames *flames);

/* A flame graph for each source of stacks that the input has, or that both of two inputs have. */
#pragma once

#include "derive/waiting/profile.h"
#include "page/flame_graph.h"
#include "page/flame_moments.h"

struct source_flames {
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
    bool compares_totals; /* the two inputs are one job, so their lengths do not matter */
};

/*
 * Call it once, or for a comparison twice. It frees `waiting`, which is the model's
 * profile_waiting_in_time(). The model is not needed afterwards.
 */
void flames_add_side(struct flames *flames, struct model *model, struct profiler *waiting);

/* Adds the members "flames", "sideDurations" and "comparesTotals". It uses the flames up. */
void flames_add_json(struct buf *out, struct flames *flames);

void flames_release(struct flames *flames);

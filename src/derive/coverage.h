/* A set of stretches of time that can say, in logarithmic time, how much of a range it covers. */
#pragma once

#include "model/model.h"

#include <stdint.h>

struct stretch {
    int64_t start_ns, end_ns;
    int64_t covered_before;
};

/* A zeroed one is empty. Release it with VEC_RELEASE. */
typedef VEC(struct stretch) coverage;

/* Add stretches in time order, without overlap. */
void coverage_add(coverage *set, int64_t start_ns, int64_t dur_ns);

/*
 * Returns how much time is covered before `ts_ns`. It suits a caller whose times mostly rise:
 * `*begun` starts at 0, and keeps the place between calls.
 */
int64_t coverage_slide(const coverage *set, size_t *begun, int64_t ts_ns);

int64_t coverage_within(const coverage *set, int64_t from_ns, int64_t to_ns);

/* Returns an array of the collector's pauses in each process, indexed by process id - 1. */
coverage *pauses_new(const struct model *model);
void pauses_free(const struct model *model, coverage *pauses);

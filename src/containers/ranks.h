/* Order statistics, without sorting. */
#pragma once

#include "containers/vec.h"

#include <stdint.h>

/* The 0-based position of quantile `q` among `count` > 0 sorted values, by nearest rank. */
size_t quantile_rank(double q, size_t count);

/* Moves the value that sorting would put at `rank` there, with no larger one before it. */
void select_rank(int64_t *values, size_t count, size_t rank);

typedef VEC(int64_t) value_list;

/* Reorders them. 0 if there are none. */
int64_t quantile_of(value_list *values, double q);

/* Of all the values of several lists, which are left as they are. `quantiles` must ascend. */
void find_quantiles(const value_list *const *lists, size_t list_count, const double *quantiles,
                    size_t count, int64_t *found);

/* Order statistics, without sorting. */
#pragma once

#include "containers/sort.h"

#include <stdint.h>

/* The 0-based position of quantile `q` among `count` > 0 sorted values, by nearest rank. */
size_t quantile_rank(double q, size_t count);

/* Moves the value that sorting would put at `rank` there, with no larger one before it. */
void select_rank(int64_t *values, size_t count, size_t rank);

typedef VEC(int64_t) value_list;

/* Returns quantile `q`, or 0 if there are no values. It reorders the values. */
int64_t quantile_of(value_list *values, double q);

/* Like quantile_of(), for the values of keyed items, which it does not reorder. */
int64_t quantile_among(const struct keyed *items, size_t count, double q);

/* Values in no order. Those that fit 32 bits, as nearly all durations do, take half the room. */
struct tally {
    VEC(uint32_t) narrow;
    value_list wide;
    int64_t total;
};

static inline void tally_add(struct tally *tally, int64_t value)
{
    tally->total += value;
    if ((uint64_t)value <= UINT32_MAX)
        VEC_ADD(tally->narrow, (uint32_t)value);
    else
        VEC_ADD(tally->wide, value);
}

static inline size_t tally_count(const struct tally *tally)
{
    return tally->narrow.count + tally->wide.count;
}

void tally_release(struct tally *tally);

/* Finds quantiles of several tallies together, without changing them. `quantiles` must ascend. */
void find_quantiles(const struct tally *const *tallies, size_t parts, const double *quantiles,
                    size_t count, int64_t *found);

/* Returns a stride that visits each of `count` items once, with the first few spread evenly. */
size_t even_stride(size_t count);

void sort_values(value_list *values);

/* These count the sorted values that are under `value`, or from `from` up to but not `to`. */
size_t count_before(const value_list *values, int64_t value);
size_t count_between(const value_list *values, int64_t from, int64_t to);

#include "containers/ranks.h"

#include "base/hash.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

size_t quantile_rank(double q, size_t count)
{
    assert(count > 0);
    /* 0.07 * 100 is 7.000000000000001 in binary, and must not round up to 8. */
    double position = ceil(q * (double)count * (1 - 1e-14));
    return position < 1 ? 0 : MIN((size_t)position, count) - 1;
}

/* Moves the values under `limit` to the front, without a branch to mispredict, and counts them. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
    size_t smaller = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[smaller];
        values[smaller] = value;
        smaller += value < limit;
    }
    return smaller;
}

void select_rank(int64_t *values, size_t count, size_t rank)
{
    assert(rank < count);
    while (count > 1) {
        int64_t pivot = values[hash_mix(count + rank) % count];
        size_t done = partition(values, count, pivot);
        if (rank < done) {
            count = done;
            continue;
        }
        if (done == 0) {
            /* The pivot is the least value. Set all its copies aside. */
            done = pivot == INT64_MAX ? count : partition(values, count, pivot + 1);
            if (rank < done)
                return;
        }
        values += done;
        count -= done;
        rank -= done;
    }
}

/* A value's bucket is its exponent as a double, and the first STEP_BITS of its fraction. */
enum { STEP_BITS = 5, BUCKETS = 64 << STEP_BITS };

static inline size_t bucket_of(int64_t value)
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1, EXPONENT_BIAS = DBL_MAX_EXP - 1 };
    double real = (double)MAX(value, 1);
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return (size_t)(bits >> (FRACTION_BITS - STEP_BITS)) - (EXPONENT_BIAS << STEP_BITS);
}

/*
 * Marks the buckets that hold the ranks, and lowers each rank by the values in the unmarked
 * buckets before it. Returns how many values are in marked ones.
 */
static size_t mark_buckets(const struct tally *const *tallies, size_t parts, size_t *ranks,
                           size_t count, bool *is_marked)
{
    size_t *sizes = mem_zeroed(BUCKETS, sizeof *sizes);
    for (size_t i = 0; i < parts; i++) {
        VEC_EACH (value, tallies[i]->narrow)
            sizes[bucket_of(*value)]++;
        VEC_EACH (value, tallies[i]->wide)
            sizes[bucket_of(*value)]++;
    }
    size_t next = 0, before = 0, marked = 0;
    for (size_t bucket = 0; bucket < BUCKETS; before += sizes[bucket++]) {
        size_t first = next;
        for (; next < count && ranks[next] < before + sizes[bucket]; next++)
            ranks[next] -= before - marked;
        is_marked[bucket] = next > first;
        marked += next > first ? sizes[bucket] : 0;
    }
    mem_free(sizes);
    return marked;
}

/* `out` needs room for one extra value. Returns the end of the copied values. */
static int64_t *copy_marked(const struct tally *tally, const bool *is_marked, int64_t *out)
{
    VEC_EACH (value, tally->narrow) {
        *out = *value;
        out += is_marked[bucket_of(*value)];
    }
    VEC_EACH (value, tally->wide) {
        *out = *value;
        out += is_marked[bucket_of(*value)];
    }
    return out;
}

/* Counting by bucket finds the few candidates, and only those are copied and searched. */
void find_quantiles(const struct tally *const *tallies, size_t parts, const double *quantiles,
                    size_t count, int64_t *found)
{
    size_t total = 0;
    size_t *ranks = mem_resize(NULL, count, sizeof *ranks);
    bool is_marked[BUCKETS];
    memset(is_marked, true, sizeof is_marked);
    for (size_t i = 0; i < parts; i++)
        total += tally_count(tallies[i]);
    for (size_t i = 0; i < count; i++)
        ranks[i] = quantile_rank(quantiles[i], total);
    size_t kept = total < BUCKETS ? total : mark_buckets(tallies, parts, ranks, count, is_marked);
    int64_t *values = mem_resize(NULL, kept + 1, sizeof *values), *end = values;
    for (size_t i = 0; i < parts; i++)
        end = copy_marked(tallies[i], is_marked, end);
    assert(end == values + kept);
    for (size_t i = 0, settled = 0; i < count; settled = ranks[i++]) {
        select_rank(values + settled, kept - settled, ranks[i] - settled);
        found[i] = values[ranks[i]];
    }
    mem_free(values);
    mem_free(ranks);
}

int64_t quantile_of(value_list *values, double q)
{
    if (values->count == 0)
        return 0;
    size_t rank = quantile_rank(q, values->count);
    select_rank(values->items, values->count, rank);
    return values->items[rank];
}

void tally_release(struct tally *tally)
{
    VEC_RELEASE(tally->narrow);
    VEC_RELEASE(tally->wide);
}

static size_t greatest_common_divisor(size_t a, size_t b)
{
    while (b) {
        size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

size_t even_stride(size_t count)
{
    size_t stride = MAX((size_t)((double)count * 0.618), 1);
    while (greatest_common_divisor(stride, count) != 1)
        stride++;
    return stride;
}

void sort_values(value_list *values)
{
    sort_rows(&values->any, sizeof *values->items, 0);
}

size_t count_before(const value_list *values, int64_t value)
{
    return values->count
               ? count_below(values->items, values->count, sizeof *values->items, 0, value)
               : 0;
}

size_t count_between(const value_list *values, int64_t from, int64_t to)
{
    return count_before(values, to) - count_before(values, from);
}

int64_t quantile_among(const struct keyed *items, size_t count, double q)
{
    value_list values = {0};
    for (size_t i = 0; i < count; i++)
        VEC_ADD(values, (int64_t)items[i].value);
    int64_t found = quantile_of(&values, q);
    VEC_RELEASE(values);
    return found;
}

#include "gate/stats.h"

#include "containers/sort.h"

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXACT = 60 };

static int by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

double median(const numbers *values)
{
    assert(values->count > 0);
    size_t count = values->count;
    double *sorted = mem_zeroed(count, sizeof *sorted);
    memcpy(sorted, values->items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_value);
    double middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    mem_free(sorted);
    return middle;
}

/* Wider margins miss more regressions with 2 runs than with 1: see tests/gate/noise_test.c. */
double noise_ceiling(const numbers *baseline, size_t runs)
{
    double middle = median(baseline), worst = middle;
    numbers deviations = {0};
    VEC_EACH (value, *baseline) {
        VEC_ADD(deviations, fabs(*value - middle));
        worst = fmax(worst, *value);
    }
    double margin = 2 * median(&deviations) * sqrt(1 / (double)baseline->count + 1 / (double)runs);
    VEC_RELEASE(deviations);
    return fmin(middle + margin, worst);
}

/* Tied values share the mean of their ranks. Doubling makes that mean a whole number. */
static size_t doubled_rank(double value, const numbers *a, const numbers *b)
{
    size_t rank = 1;
    for (int side = 0; side < 2; side++) {
        VEC_EACH (other, *(side ? b : a))
            rank += *other < value ? 2 : *other == value;
    }
    return rank;
}

/* Counts, for every sum, the ways to draw `drawn` of the ranks that give it. */
static double exact_p(const size_t *ranks, size_t count, size_t drawn, size_t observed)
{
    size_t sums = count * (count + 1) + 1;
    double *ways = mem_zeroed((drawn + 1) * sums, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t taken = drawn; taken > 0; taken--) {
            for (size_t sum = ranks[i]; sum < sums; sum++)
                ways[taken * sums + sum] += ways[(taken - 1) * sums + sum - ranks[i]];
        }
    }
    double below = 0, above = 0, total = 0;
    for (size_t sum = 0; sum < sums; sum++) {
        double those = ways[drawn * sums + sum];
        below += sum <= observed ? those : 0;
        above += sum >= observed ? those : 0;
        total += those;
    }
    mem_free(ways);
    return 2 * fmin(below, above) / total;
}

static double normal_p(const size_t *ranks, size_t count, size_t drawn, size_t observed)
{
    double n = (double)count, mean = n + 1, squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow((double)ranks[i] - mean, 2);
    double variance = (double)drawn * (n - (double)drawn) * squares / (n * (n - 1));
    double distance = fmax(fabs((double)observed - (double)drawn * mean) - 1, 0);
    return variance > 0 ? erfc(distance / sqrt(2 * variance)) : 1;
}

double rank_test(const numbers *a, const numbers *b)
{
    size_t count = a->count + b->count;
    size_t *ranks = mem_zeroed(count, sizeof *ranks);
    size_t observed = 0;
    for (size_t i = 0; i < count; i++) {
        ranks[i] = doubled_rank(i < a->count ? a->items[i] : b->items[i - a->count], a, b);
        observed += i < a->count ? ranks[i] : 0;
    }
    double p = (count <= MOST_EXACT ? exact_p : normal_p)(ranks, count, a->count, observed);
    mem_free(ranks);
    return fmin(p, 1);
}

double rank_test_floor(size_t a_count, size_t b_count)
{
    double orders = 1;
    for (size_t i = 1; i <= a_count; i++)
        orders = orders * (double)(b_count + i) / (double)i;
    return fmin(2 / orders, 1);
}

/* The finite series in cos θ of Abramowitz and Stegun, 26.7.3 and 26.7.4. */
double student_tail(double t, size_t degrees)
{
    assert(degrees > 0);
    double angle = atan(t / sqrt((double)degrees)), cosine = cos(angle);
    bool is_odd = degrees % 2;
    double term = is_odd ? cosine : 1, sum = 0;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return fmax((1 - within) / 2, 0);
}

/* Chernoff's bound, which is exact when every try hits. */
double binomial_tail(double hits, double tries, double chance)
{
    if (hits <= tries * chance)
        return 1;
    double misses = tries - hits;
    return exp(hits * log(tries * chance / hits) +
               (misses > 0 ? misses * log(tries * (1 - chance) / misses) : 0));
}

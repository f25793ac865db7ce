/* Where to draw the line between slow spans and the rest. */
#include "containers/sort.h"
#include "derive/tail/tail.h"

#include <math.h>

/* The slow spans' median must exceed that of the rest by both this factor and this amount. */
enum { LEAST_RATIO = 3, LEAST_EXCESS_NS = 1000000 };

/* The split with the most variance between its sides, on a log scale (Otsu's method). */
static size_t natural_split(const keyed_vec *sorted)
{
    double total = 0, below = 0, best = 0;
    size_t split = 0;
    VEC(double) logs = {0};
    VEC_EACH (span, *sorted) {
        VEC_ADD(logs, log1p((double)span->key));
        total += *VEC_LAST(logs);
    }
    for (size_t at = 1; at < logs.count; at++) {
        double fast = (double)at, slow = (double)(sorted->count - at);
        below += logs.items[at - 1];
        double gap = (total - below) / slow - below / fast;
        if (fast * slow * gap * gap > best) {
            best = fast * slow * gap * gap;
            split = at;
        }
    }
    VEC_RELEASE(logs);
    return split;
}

/* The slow spans begin at `rank`, or later if that one is ordinary. */
static size_t tail_split(const keyed_vec *sorted, size_t rank)
{
    int64_t median_ns = sorted->items[sorted->count / 2].key;
    while (rank < sorted->count && sorted->items[rank].key / 2 <= median_ns)
        rank++;
    return rank;
}

static bool cut_at(const keyed_vec *sorted, size_t split, struct cut *cut)
{
    if (split == sorted->count)
        return false;
    int64_t least_ns = sorted->items[split].key;
    size_t others = VEC_COUNT_BELOW(*sorted, key, least_ns), slow = sorted->count - others;
    *cut = (struct cut){least_ns, sorted->items[others + slow / 2].key,
                        sorted->items[others / 2].key, slow};
    return MIN(slow, others) >= FEWEST_SLOW &&
           cut->slow_p50_ns / LEAST_RATIO >= cut->other_p50_ns &&
           cut->slow_p50_ns - cut->other_p50_ns >= LEAST_EXCESS_NS;
}

size_t find_cuts(const struct span_sample *sample, struct cut cuts[MOST_CUTS])
{
    keyed_vec sorted = {0};
    VEC_EACH (span, sample->spans)
        VEC_PUSH(sorted, (*span)->dur_ns);
    sort_keyed(sorted.items, sorted.count);
    size_t total = sorted.count, count = 0;
    size_t splits[MOST_CUTS] = {natural_split(&sorted), tail_split(&sorted, total - total / 10),
                                tail_split(&sorted, total - total / 100)};
    for (size_t i = 0; i < MOST_CUTS; i++) {
        if (!cut_at(&sorted, splits[i], &cuts[count]))
            continue;
        cuts[count].is_narrow = count > 0 && cuts[count].slow < cuts[0].slow &&
                                cuts[count].slow_p50_ns / LEAST_RATIO < cuts[0].slow_p50_ns;
        count += count == 0 || cuts[count].slow != cuts[count - 1].slow;
    }
    VEC_RELEASE(sorted);
    return count;
}

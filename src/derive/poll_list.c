#include "derive/poll_list.h"

static bool starts_before(struct poll_list list, size_t position, int64_t ts_ns)
{
    return list.polls[list.items[position]].start_ns < ts_ns;
}

/* The answer is known to lie between `low` and `high`. */
static size_t bisect(struct poll_list list, size_t low, size_t high, int64_t ts_ns)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (starts_before(list, middle, ts_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t polls_before(struct poll_list list, int64_t ts_ns)
{
    return bisect(list, 0, list.count, ts_ns);
}

/* Rows lie in the order of time, so this compares indexes, and misses no cache by reading one. */
static size_t position_of(struct poll_list list, uint32_t index)
{
    const uint32_t *first = list.items;
    for (size_t count = list.count; count > 1; count -= count / 2)
        first += count / 2 * (first[count / 2 - 1] < index);
    return (size_t)(first - list.items) + (*first < index);
}

size_t polls_before_near(struct poll_list list, int64_t ts_ns, const struct poll *near)
{
    if (!near || list.count == 0)
        return polls_before(list, ts_ns);
    size_t guess = position_of(list, (uint32_t)(near - list.polls)), low = guess, high = guess;
    for (size_t step = 1; low > 0 && !starts_before(list, low - 1, ts_ns); step *= 2) {
        high = low - 1;
        low -= MIN(step, low);
    }
    bool went_back = low < guess;
    for (size_t step = 1; !went_back && high < list.count && starts_before(list, high, ts_ns);
         step *= 2) {
        low = high + 1;
        high += MIN(step, list.count - high);
    }
    return bisect(list, low, high, ts_ns);
}

#include "derive/poll_list.h"

/* Two keys that rise along a list. The first is known without a read of the poll. */
enum key { INDEX, START };

static ALWAYS_INLINE bool is_below(struct poll_list list, size_t position, enum key key,
                                   int64_t value)
{
    uint32_t index = list.items[position];
    return (key == INDEX ? index : list.polls[index].start_ns) < value;
}

/* Counts the polls whose key is below the value. The answer lies between `low` and `high`. */
static ALWAYS_INLINE size_t bisect(struct poll_list list, size_t low, size_t high, enum key key,
                                   int64_t value)
{
    size_t count = high - low;
    for (size_t half; (half = count / 2) > 0; count -= half)
        low += is_below(list, low + half - 1, key, value) * half; /* no branch to mispredict */
    return low + (count > 0 && is_below(list, low, key, value));
}

/* Like bisect(), but it searches in doubling steps from a guess. */
static ALWAYS_INLINE size_t gallop(struct poll_list list, size_t guess, enum key key, int64_t value)
{
    size_t low = guess, high = guess;
    for (size_t step = 1; low > 0 && !is_below(list, low - 1, key, value); step *= 2) {
        high = low - 1;
        low -= MIN(step, low);
    }
    if (low < guess)
        return bisect(list, low, high, key, value);
    for (size_t step = 1; high < list.count && is_below(list, high, key, value); step *= 2) {
        low = high + 1;
        high += MIN(step, list.count - high);
    }
    return bisect(list, low, high, key, value);
}

size_t polls_before(struct poll_list list, int64_t ts_ns)
{
    return bisect(list, 0, list.count, START, ts_ns);
}

size_t polls_before_from(struct poll_list list, int64_t ts_ns, size_t guess)
{
    return gallop(list, guess, START, ts_ns);
}

/* A long list is mostly spread evenly over the model's polls, so interpolation comes close. */
static size_t guess_position(struct poll_list list, int64_t index)
{
    enum { ROUNDS = 3 };
    int64_t last = (int64_t)list.count - 1, guess = 0;
    double density = (double)last / (list.items[last] - list.items[0]);
    for (int round = 0; round < ROUNDS; round++) {
        guess += (int64_t)((double)(index - list.items[guess]) * density);
        guess = MIN(MAX(guess, 0), last);
    }
    return (size_t)guess;
}

size_t polls_before_near(struct poll_list list, int64_t ts_ns, const struct poll *near)
{
    enum { LONG_LIST = 256 };
    if (!near || list.count == 0)
        return polls_before(list, ts_ns);
    int64_t index = near - list.polls;
    size_t position = list.count < LONG_LIST
                          ? bisect(list, 0, list.count, INDEX, index)
                          : gallop(list, guess_position(list, index), INDEX, index);
    return polls_before_from(list, ts_ns, position);
}

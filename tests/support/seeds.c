#include "support/seeds.h"

#include "text/units.h"

#include <stdlib.h>

/* SplitMix64. */
size_t roll(struct dice *dice, size_t sides)
{
    uint64_t bits = dice->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return (size_t)((bits ^ bits >> 31) % sides);
}

/* 0 if it is not set. */
static size_t count_from_environment(const char *name)
{
    const char *text = getenv(name);
    int64_t count = 0;
    if (text && (!integer_parse(text, &count) || count < 1))
        fail_at(HERE, "%s must be a number above 0", name);
    return (size_t)count;
}

size_t effort(void)
{
    return MAX(count_from_environment("T9_EFFORT"), 1);
}

/* It is odd, so that cuts still fall on every byte of a word. */
size_t case_step(void)
{
    return is_quick_run() ? 11 : 1;
}

void for_each_seed(size_t count, void (*property)(struct dice *dice))
{
    size_t only = count_from_environment("T9_SEED");
    size_t last = only ? only : (count * effort() + case_step() - 1) / case_step();
    for (size_t seed = MAX(only, 1); seed <= last; seed++) {
        size_t buffers = buffer_count();
        note_case("T9_SEED=%zu", seed);
        property(&(struct dice){seed});
        release_buffers_after(buffers);
    }
}

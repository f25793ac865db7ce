/* GHC logs no parks. One is inferred wherever a capability neither runs a thread nor collects. */
#include "readers/ghc/reading.h"
#include "text/units.h"

/* A shorter gap is the scheduler picking the next thread. */
#define SHORTEST_PARK_NS (10 * MICROSECOND)

struct capability *capability_of(struct replay *replay, uint16_t number, int64_t since_ns)
{
    size_t index = map_index(&replay->capability_numbers, number, replay->capabilities.count);
    if (index == replay->capabilities.count)
        VEC_PUSH(replay->capabilities, number, .thread = NULL_INT, .overflowed = NULL_INT,
                 .idle_ns = since_ns, .last_child = NULL_INT);
    return &replay->capabilities.items[index];
}

/* Without the scheduler's events, every capability would seem idle. */
void capability_add_mark(struct replay *replay, const struct capability *capability,
                         struct mark mark)
{
    if (!replay->reading->has_runs)
        return;
    struct lane *lane = capture_lane(replay->capture, capability->number);
    VEC_ADD(lane->marks, mark);
}

void capability_set_busy(struct replay *replay, struct capability *capability, int64_t ts_ns)
{
    if (capability->idle_ns != NULL_INT && ts_ns - capability->idle_ns >= SHORTEST_PARK_NS) {
        capability_add_mark(replay, capability, bare_idle_mark(MARK_PARK, capability->idle_ns));
        capability_add_mark(replay, capability, bare_idle_mark(MARK_UNPARK, ts_ns));
    }
    capability->idle_ns = NULL_INT;
}

void capability_set_idle(struct capability *capability, int64_t ts_ns)
{
    if (capability->thread == NULL_INT && capability->idle_ns == NULL_INT)
        capability->idle_ns = ts_ns;
}

void park_idle_capabilities(struct replay *replay)
{
    VEC_EACH (capability, replay->capabilities) {
        if (capability->idle_ns != NULL_INT)
            capability_add_mark(replay, capability, bare_idle_mark(MARK_PARK, capability->idle_ns));
    }
}

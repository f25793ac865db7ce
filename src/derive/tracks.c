#include "derive/tracks.h"

#include "containers/sort.h"

/* These tables keep each worker's rows together. */
#define ASSIGN_TO_TRACKS(tracks, model, table)                                                     \
    VEC_EACH (row, (model)->table) {                                                               \
        struct track *track = track_of(tracks, row->worker_id);                                    \
        if (track && track->table.count++ == 0)                                                    \
            track->table.items = row;                                                              \
    }

void tracks_init_without_polls(struct tracks *tracks, const struct model *model)
{
    *tracks = (struct tracks){0};
    VEC_EACH (worker, model->workers) {
        VEC_PUSH(tracks->all, .worker = worker);
        map_put(&tracks->numbers, (uint32_t)worker->worker_id, (uint32_t)tracks->all.count);
    }
    ASSIGN_TO_TRACKS(tracks, model, parks)
    ASSIGN_TO_TRACKS(tracks, model, actives)
    ASSIGN_TO_TRACKS(tracks, model, gaps)
}

void tracks_init(struct tracks *tracks, const struct model *model)
{
    tracks_init_without_polls(tracks, model);
    VEC_EACH (poll, model->polls) {
        struct track *track = track_of(tracks, poll->worker_id);
        if (track)
            VEC_ADD(track->polls, poll);
        if (poll->dur_ns >= SHORTEST_STALL_NS)
            VEC_ADD(tracks->longest, poll);
    }
}

void tracks_release(struct tracks *tracks)
{
    VEC_EACH (track, tracks->all)
        VEC_RELEASE(track->polls);
    VEC_RELEASE(tracks->all);
    VEC_RELEASE(tracks->longest);
    map_release(&tracks->numbers);
}

/* The polls before `begun` are known to start by `ts_ns`, and those from `high` on, after it. */
static struct poll *bisect_polls(const struct track *track, size_t begun, size_t high,
                                 int64_t ts_ns)
{
    while (begun < high) {
        size_t middle = begun + (high - begun) / 2;
        if (track->polls.items[middle]->start_ns <= ts_ns)
            begun = middle + 1;
        else
            high = middle;
    }
    struct poll *poll = begun ? track->polls.items[begun - 1] : NULL;
    return poll && END_NS(poll) >= ts_ns ? poll : NULL;
}

struct poll *track_poll_at(const struct track *track, int64_t ts_ns)
{
    return track ? bisect_polls(track, 0, track->polls.count, ts_ns) : NULL;
}

/* Rows lie in the order of time, so this compares addresses, and misses no cache by reading one. */
static size_t count_polls_before(const struct track *track, const struct poll *later)
{
    struct poll *const *first = track->polls.items;
    size_t count = track->polls.count;
    for (; count > 1; count -= count / 2)
        first += first[count / 2 - 1] < later ? count / 2 : 0;
    return count ? (size_t)(first - track->polls.items) + (*first < later) : 0;
}

struct poll *track_poll_before(const struct track *track, const struct poll *later, int64_t ts_ns)
{
    if (!track)
        return NULL;
    size_t high = count_polls_before(track, later), begun = high;
    for (size_t step = 1; begun > 0 && track->polls.items[begun - 1]->start_ns > ts_ns; step *= 2) {
        high = begun - 1;
        begun -= MIN(step, begun);
    }
    return bisect_polls(track, begun, high, ts_ns);
}

struct park *track_park_at(const struct track *track, int64_t ts_ns)
{
    size_t count = track ? VEC_COUNT_BELOW(track->parks, start_ns, ts_ns + 1) : 0;
    struct park *park = count ? &track->parks.items[count - 1] : NULL;
    return park && END_NS(park) >= ts_ns ? park : NULL;
}

struct active *track_active_at(const struct track *track, int64_t ts_ns)
{
    size_t count = track ? VEC_COUNT_BELOW(track->actives, start_ns, ts_ns + 1) : 0;
    struct active *active = count ? &track->actives.items[count - 1] : NULL;
    return active && END_NS(active) >= ts_ns ? active : NULL;
}

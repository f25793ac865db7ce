#include "derive/tracks.h"

#include "base/sort.h"

/* These tables keep each worker's rows together. */
#define SHARE_OUT(tracks, model, table)                                                            \
    VEC_EACH (row, (model)->table) {                                                               \
        struct track *track = track_of(tracks, row->worker_id);                                    \
        if (track && track->table.count++ == 0)                                                    \
            track->table.items = row;                                                              \
    }

void tracks_init(struct tracks *tracks, const struct model *model)
{
    *tracks = (struct tracks){0};
    VEC_EACH (worker, model->workers) {
        VEC_PUSH(tracks->all, .worker = worker, .local_queue_max = NULL_SMALL);
        map_put(&tracks->numbers, (uint32_t)worker->worker_id, (uint32_t)tracks->all.count);
    }
    VEC_EACH (poll, model->polls) {
        struct track *track = track_of(tracks, poll->worker_id);
        if (!track)
            continue;
        VEC_PUSH(track->polls, poll->start_ns, poll->dur_ns, poll);
        track->local_queue_max = MAX(track->local_queue_max, poll->local_queue);
    }
    SHARE_OUT(tracks, model, parks)
    SHARE_OUT(tracks, model, actives)
    SHARE_OUT(tracks, model, gaps)
}

void tracks_release(struct tracks *tracks)
{
    VEC_EACH (track, tracks->all)
        VEC_RELEASE(track->polls);
    VEC_RELEASE(tracks->all);
    map_release(&tracks->numbers);
}

struct poll *track_poll_at(const struct track *track, int64_t ts_ns)
{
    size_t count = track ? VEC_COUNT_BELOW(track->polls, start_ns, ts_ns + 1) : 0;
    const struct track_poll *entry = count ? &track->polls.items[count - 1] : NULL;
    return entry && END_NS(entry) >= ts_ns ? entry->poll : NULL;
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

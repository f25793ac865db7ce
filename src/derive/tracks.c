#include "derive/tracks.h"

#include "containers/sort.h"

/* These tables keep each worker's rows together. */
#define ASSIGN_TO_TRACKS(tracks, model, table)                                                     \
    VEC_SCAN (row, (model)->table) {                                                               \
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

void tracks_finish(struct tracks *tracks, const struct model *model)
{
    VEC_EACH (track, tracks->all)
        track->polls =
            (struct poll_list){model->polls.items, track->indexes.items, track->indexes.count};
}

void tracks_init(struct tracks *tracks, const struct model *model)
{
    tracks_init_without_polls(tracks, model);
    VEC_SCAN (poll, model->polls)
        tracks_add_poll(tracks, model, poll);
    tracks_finish(tracks, model);
}

void tracks_release(struct tracks *tracks)
{
    VEC_EACH (track, tracks->all)
        VEC_RELEASE(track->indexes);
    VEC_RELEASE(tracks->all);
    VEC_RELEASE(tracks->longest);
    map_release(&tracks->numbers);
}

struct poll *track_poll_near(const struct track *track, int64_t ts_ns, const struct poll *near)
{
    struct poll *poll =
        track ? poll_at(track->polls, polls_before_near(track->polls, ts_ns + 1, near) - 1) : NULL;
    return poll && END_NS(poll) >= ts_ns ? poll : NULL;
}

struct poll *track_poll_at(const struct track *track, int64_t ts_ns)
{
    return track_poll_near(track, ts_ns, NULL);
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

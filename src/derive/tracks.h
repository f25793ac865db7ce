/* Each worker's own polls, parks and active periods, for finding them by time. */
#pragma once

#include "containers/map.h"
#include "derive/poll_list.h"
#include "text/units.h"

#define SHORTEST_STALL_NS (10 * MILLISECOND)

struct track {
    struct worker *worker;
    struct poll_list polls;
    VEC(uint32_t) indexes; /* what that lists */
    SLICE(struct park) parks;
    SLICE(struct active) actives;
    SLICE(struct gap) gaps;
};

/* Valid until one of those tables, or `workers`, gains or loses rows. */
struct tracks {
    VEC(struct track) all;            /* in the order of `workers` */
    VEC(const struct poll *) longest; /* the polls that could make a stall, in order */
    struct map numbers;               /* worker id to 1 + index */
};

void tracks_init(struct tracks *tracks, const struct model *model);

/* Leaves the polls out, for a caller that needs none or that adds each one as it reads it. */
void tracks_init_without_polls(struct tracks *tracks, const struct model *model);

void tracks_release(struct tracks *tracks);

/* NULL for a worker that has no events. */
static inline struct track *track_of(const struct tracks *tracks, int32_t worker_id)
{
    uint32_t number = map_get(&tracks->numbers, (uint32_t)worker_id);
    return number ? &tracks->all.items[number - 1] : NULL;
}

/* Add the model's polls in order, and then finish. */
static inline void tracks_add_poll(struct tracks *tracks, const struct model *model,
                                   const struct poll *poll)
{
    struct track *track = track_of(tracks, poll->worker_id);
    if (track)
        VEC_ADD(track->indexes, (uint32_t)(poll - model->polls.items));
    if (poll->dur_ns >= SHORTEST_STALL_NS)
        VEC_ADD(tracks->longest, poll);
}

/* The poll that was added last. NULL if there is none, or if the track is NULL. */
static inline const struct poll *track_last_poll(const struct track *track,
                                                 const struct model *model)
{
    return track && track->indexes.count ? &model->polls.items[*VEC_LAST(track->indexes)] : NULL;
}

void tracks_finish(struct tracks *tracks, const struct model *model);

/* The row whose start and end enclose `ts_ns`. NULL if there is none, or if the track is NULL. */
struct poll *track_poll_at(const struct track *track, int64_t ts_ns);
struct park *track_park_at(const struct track *track, int64_t ts_ns);
struct active *track_active_at(const struct track *track, int64_t ts_ns);

/* Like track_poll_at(), with a hint as for polls_before_near(). */
struct poll *track_poll_near(const struct track *track, int64_t ts_ns, const struct poll *near);

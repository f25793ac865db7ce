/* Some of the model's polls, in order: those of one worker, or of one task. */
#pragma once

#include "model/model.h"

struct poll_list {
    struct poll *polls;    /* the model's */
    const uint32_t *items; /* indexes in those */
    size_t count;
};

/* Compares in the order of the model's tables, which is by process and then by time. */
static inline bool poll_starts_after(const struct poll *poll, row_id process_id, int64_t ts_ns)
{
    return poll->process_id != process_id ? poll->process_id > process_id : poll->start_ns > ts_ns;
}

/* NULL past either end. */
static inline struct poll *poll_at(struct poll_list list, size_t position)
{
    return position < list.count ? &list.polls[list.items[position]] : NULL;
}

#define EACH_POLL(it, list)                                                                        \
    for (size_t it##_position = 0; it##_position < (list).count; it##_position++)                  \
        for (struct poll *it = poll_at(list, it##_position); it; it = NULL)

/* How many of the polls start before `ts_ns`. */
size_t polls_before(struct poll_list list, int64_t ts_ns);

/* Like polls_before(), but quicker if the guess is close. It must not exceed their count. */
size_t polls_before_from(struct poll_list list, int64_t ts_ns, size_t guess);

/* Like polls_before(), but quicker if `near` is close in time. It may be any poll, or NULL. */
size_t polls_before_near(struct poll_list list, int64_t ts_ns, const struct poll *near);

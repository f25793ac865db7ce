/*
 * Visits structs in the order of their first field, an int64_t, stably, without moving them. It is
 * quick on what traces are: sorted runs, only a few of which overlap at any time.
 */
#pragma once

#include "containers/tournament.h"

#include <string.h>

/*
 * Rows are prefetched by hand, since the processor's own prefetcher tracks only a few runs at once.
 */
enum { PREFETCH_BYTES = 256 };

struct merge_run {
    const char *next, *end;
    void *owner;
};

struct waiting_run {
    int64_t first_key;
    uint32_t rank; /* in the order that the runs were added */
    struct merge_run run;
};

/* Set the first two fields and zero the rest. Add the runs, start, and then take the rows. */
struct merge {
    size_t size;
    void (*release_owner)(void *owner); /* is told when a run's rows are no longer needed */

    VEC(struct waiting_run) waiting; /* by first key */
    size_t next_waiting;
    int64_t waiting_key; /* of that one */
    struct tournament begun;
    VEC(struct merge_run) seats; /* of the runs that have begun */
    bool has_given_row;
};

/* The rows from `first` up to `end` are sorted, and there is at least one. */
void merge_add_run(struct merge *merge, const void *first, const void *end, void *owner);

void merge_start(struct merge *merge);
void merge_release(struct merge *merge);

/*
 * For merge_next(): removes the leading run if it has ended, and admits the runs whose first row is
 * due.
 */
void merge_change_runs(struct merge *merge, bool winner_has_ended);

static inline int64_t merge_key(const char *row)
{
    int64_t key;
    memcpy(&key, row, sizeof key);
    return key;
}

static inline struct merge_run *merge_leader(const struct merge *merge)
{
    return &merge->seats.items[entrant_seat(tournament_winner(&merge->begun))];
}

/* NULL after the last. A row is valid until the next is asked for. */
static inline const void *merge_next(struct merge *merge)
{
    if (merge->begun.entrants == 0)
        return NULL;
    if (merge->has_given_row) {
        struct merge_run *run = merge_leader(merge);
        bool has_ended = (run->next += merge->size) == run->end;
        __builtin_prefetch(run->next + PREFETCH_BYTES);
        if (!has_ended)
            tournament_change_winner(&merge->begun, merge_key(run->next));
        if (has_ended || merge->waiting_key <= tournament_winner(&merge->begun).key)
            merge_change_runs(merge, has_ended);
    }
    merge->has_given_row = true;
    return merge->begun.entrants > 0 ? merge_leader(merge)->next : NULL;
}

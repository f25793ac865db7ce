#include "containers/merge.h"

#include "containers/sort.h"

#include <assert.h>
#include <stdlib.h>

void merge_add_run(struct merge *merge, const void *first, const void *end, void *owner)
{
    assert(first < end);
    VEC_PUSH(merge->waiting, merge_key(first), (uint32_t)merge->waiting.count, {first, end, owner});
}

static int by_first_key(const void *left, const void *right)
{
    const struct waiting_run *a = left, *b = right;
    return a->first_key != b->first_key ? COMPARE(a->first_key, b->first_key)
                                        : COMPARE(a->rank, b->rank);
}

void merge_start(struct merge *merge)
{
    if (merge->waiting.count > 1)
        qsort(merge->waiting.items, merge->waiting.count, sizeof(struct waiting_run), by_first_key);
    merge_change_runs(merge, false);
}

void merge_change_runs(struct merge *merge, bool winner_has_ended)
{
    if (winner_has_ended) {
        merge->release_owner(merge_leader(merge)->owner);
        tournament_remove_winner(&merge->begun);
    }
    merge->waiting_key = INT64_MAX;
    VEC_EACH_FROM (waiting, merge->waiting, merge->next_waiting) {
        struct entrant entrant = {waiting->first_key, (uint64_t)waiting->rank << 32};
        if (merge->begun.entrants > 0 &&
            !entrant_beats(entrant, tournament_winner(&merge->begun))) {
            merge->waiting_key = waiting->first_key;
            return;
        }
        uint32_t seat = tournament_enter(&merge->begun, waiting->first_key, waiting->rank);
        VEC_EXTEND(merge->seats, (size_t)seat + 1);
        merge->seats.items[seat] = waiting->run;
        merge->next_waiting++;
    }
}

void merge_release(struct merge *merge)
{
    VEC_RELEASE(merge->waiting);
    VEC_RELEASE(merge->seats);
    tournament_release(&merge->begun);
}

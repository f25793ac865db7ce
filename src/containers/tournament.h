/*
 * A tournament tree: finds the least of several keys that keep changing, as a merge of sorted runs
 * needs. Each key (an entrant) has a leaf (its seat), and each inner node holds the lesser of its
 * two children. Unlike a heap, it has no branch on which key is less, and such branches are what a
 * merge spends its time on.
 */
#pragma once

#include "containers/vec.h"

#include <stdbool.h>
#include <stdint.h>

struct entrant {
    int64_t key;
    uint64_t rank_and_seat; /* of equal keys, the lower rank wins */
};

/* A zeroed one is empty. Node 1 is the winner, and the seats are the last half of the nodes. */
struct tournament {
    struct entrant *nodes;
    size_t seats; /* a power of two */
    size_t entrants;
    VEC(uint32_t) free_seats;
};

/* Returns the entrant's seat, a small number that is its own until it leaves. */
uint32_t tournament_enter(struct tournament *tournament, int64_t key, uint32_t rank);

void tournament_remove_winner(struct tournament *tournament);
void tournament_release(struct tournament *tournament);

static inline uint32_t entrant_seat(struct entrant entrant)
{
    return (uint32_t)entrant.rank_and_seat;
}

static inline bool entrant_beats(struct entrant a, struct entrant b)
{
    return __builtin_expect(a.key == b.key, 0) ? a.rank_and_seat < b.rank_and_seat : a.key < b.key;
}

/* There must be an entrant. */
static inline struct entrant tournament_winner(const struct tournament *tournament)
{
    return tournament->nodes[1];
}

/* Puts an entrant in a leaf, and updates the nodes from there to the root. */
static inline void tournament_replay(struct tournament *tournament, size_t seat,
                                     struct entrant best)
{
    struct entrant *nodes = tournament->nodes;
    for (size_t at = tournament->seats + seat; at > 1; at /= 2) {
        nodes[at] = best;
        struct entrant rival = nodes[at ^ 1];
        uint64_t if_lost = -(uint64_t)entrant_beats(rival, best);
        best.rank_and_seat ^= (best.rank_and_seat ^ rival.rank_and_seat) & if_lost;
        best.key = MIN(best.key, rival.key);
    }
    nodes[1] = best;
}

static inline void tournament_change_winner(struct tournament *tournament, int64_t key)
{
    struct entrant winner = tournament_winner(tournament);
    tournament_replay(tournament, entrant_seat(winner),
                      (struct entrant){key, winner.rank_and_seat});
}

#include "containers/tournament.h"

#include <assert.h>

static const struct entrant nobody = {INT64_MAX, UINT64_MAX};

static void double_seats(struct tournament *tournament)
{
    struct tournament old = *tournament;
    tournament->seats = MAX(2 * old.seats, 1);
    tournament->nodes = mem_resize(NULL, 2 * tournament->seats, sizeof(struct entrant));
    for (size_t at = 0; at < 2 * tournament->seats; at++)
        tournament->nodes[at] = nobody;
    for (size_t seat = 0; seat < old.seats; seat++)
        tournament_replay(tournament, seat, old.nodes[old.seats + seat]);
    for (size_t seat = tournament->seats; seat-- > old.seats;)
        VEC_ADD(tournament->free_seats, (uint32_t)seat);
    mem_free(old.nodes);
}

uint32_t tournament_enter(struct tournament *tournament, int64_t key, uint32_t rank)
{
    while (tournament->free_seats.count == 0)
        double_seats(tournament);
    uint32_t seat = tournament->free_seats.items[--tournament->free_seats.count];
    tournament_replay(tournament, seat, (struct entrant){key, (uint64_t)rank << 32 | seat});
    tournament->entrants++;
    return seat;
}

void tournament_remove_winner(struct tournament *tournament)
{
    assert(tournament->entrants > 0);
    uint32_t seat = entrant_seat(tournament_winner(tournament));
    tournament_replay(tournament, seat, nobody);
    VEC_ADD(tournament->free_seats, seat);
    tournament->entrants--;
}

void tournament_release(struct tournament *tournament)
{
    mem_free(tournament->nodes);
    VEC_RELEASE(tournament->free_seats);
}

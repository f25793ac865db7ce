#include "model/lane.h"

#include "containers/sort.h"

uint8_t piece_after(uint8_t piece, uint8_t steps)
{
    return (uint8_t)(steps ? (piece + steps - 1) % UINT8_MAX + 1 : piece);
}

void lane_note_losses(struct lane *lane, uint32_t losses)
{
    lane->piece = piece_after(lane->piece, lane->losses != losses);
    lane->losses = losses;
}

void lane_absorb(struct lane *to, struct lane *from, uint32_t losses)
{
    lane_note_losses(to, losses);
    if (to->piece > 0) {
        VEC_SCAN (mark, from->marks)
            mark->piece = piece_after(to->piece, mark->piece);
    }
    to->piece = piece_after(to->piece, from->piece);
    to->losses += from->losses;
    VEC_ABSORB(to->marks, from->marks);
}

static bool is_in_order(const struct lane *lane)
{
    VEC_EACH_FROM (mark, lane->marks, 1) {
        PREFETCH_PAST(mark);
        bool is_second_end = mark->kind == MARK_POLL_END && mark[-1].kind == MARK_POLL_END;
        if (mark->ts_ns < mark_end_ns(mark - 1) || is_second_end)
            return false;
    }
    return true;
}

static bool is_whole_poll_of(const struct mark *mark, int64_t least_ns)
{
    return mark->kind == MARK_WHOLE_POLL && mark->whole.dur_ns >= least_ns;
}

/* Unfolds in place, and so works from the end. */
void lane_unfold(struct lane *lane, int64_t least_ns)
{
    size_t from = lane->marks.count, to = from;
    VEC_SCAN (mark, lane->marks)
        to += is_whole_poll_of(mark, least_ns);
    VEC_EXTEND(lane->marks, to);
    while (to > from) {
        struct mark mark = lane->marks.items[--from];
        if (is_whole_poll_of(&mark, least_ns)) {
            lane->marks.items[--to] = (struct mark){mark_end_ns(&mark), .began_ns = mark.ts_ns,
                                                    .kind = MARK_POLL_END, .piece = mark.piece};
            mark.delay_ns = mark_delay_ns(&mark);
            mark.kind = MARK_POLL_START;
        }
        lane->marks.items[--to] = mark;
    }
}

/*
 * Returns the end that belongs to `start`, or NULL. If the thread's batch does not say, and
 * `left_open` earlier polls may end here too, this takes the latest end: a worker moves on at once.
 */
static const struct mark *own_end(const struct lane *lane, const struct mark *start,
                                  size_t left_open)
{
    const struct mark *likeliest = NULL;
    for (const struct mark *end = mark_after(lane, start); end && end->kind == MARK_POLL_END;
         end = mark_after(lane, end)) {
        if (end->began_ns == start->ts_ns)
            return end;
        if (!end->began_ns && (!likeliest || left_open > 0))
            likeliest = end;
    }
    return likeliest;
}

/*
 * A thread that hands its worker to another, as in block_in_place, still ends its poll under
 * that worker's id. That end must not cut short the poll that the worker is in by then.
 */
static void drop_foreign_ends(struct lane *lane)
{
    size_t kept = 0, left_open = 0;
    const struct mark *own = NULL;
    bool is_in_poll = false;
    uint8_t piece = 0;
    VEC_SCAN (mark, lane->marks) {
        if (mark->piece != piece || mark->kind != MARK_POLL_END) {
            left_open = mark->piece == piece ? left_open + is_in_poll : 0;
            piece = mark->piece;
            is_in_poll = mark->kind == MARK_POLL_START;
            own = is_in_poll ? own_end(lane, mark, left_open) : NULL;
        } else if (mark == own) {
            is_in_poll = false;
        } else {
            left_open -= left_open > 0;
            if (is_in_poll)
                continue;
        }
        lane->marks.items[kept++] = *mark;
    }
    lane->marks.count = kept;
}

/* After sorting, another mark may lie between a start and the end that followed it. */
void lane_sort(struct lane *lane)
{
    if (is_in_order(lane))
        return;
    lane_unfold(lane, 0);
    VEC_SORT(lane->marks, ts_ns);
    drop_foreign_ends(lane);
}

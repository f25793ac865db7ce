#include "model/lane.h"

#include "base/sort.h"

static uint8_t piece_after(uint8_t piece, uint8_t steps)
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
        VEC_EACH (mark, from->marks)
            mark->piece = piece_after(to->piece, mark->piece);
    }
    to->piece = piece_after(to->piece, from->piece);
    to->losses += from->losses;
    VEC_ABSORB(to->marks, from->marks);
}

static bool is_in_order(const struct lane *lane)
{
    VEC_EACH_FROM (mark, lane->marks, 1) {
        if (mark->ts_ns < mark_end_ns(mark - 1))
            return false;
    }
    return true;
}

static void unfold_polls(struct lane *lane)
{
    struct lane unfolded = {lane->recorded_id, .losses = lane->losses, .piece = lane->piece};
    VEC_EACH (mark, lane->marks) {
        VEC_ADD(unfolded.marks, *mark);
        if (mark->kind != MARK_WHOLE_POLL)
            continue;
        VEC_LAST(unfolded.marks)->kind = MARK_POLL_START;
        VEC_LAST(unfolded.marks)->delay_ns = mark_delay_ns(mark);
        VEC_PUSH(unfolded.marks, mark_end_ns(mark), .kind = MARK_POLL_END, .piece = mark->piece);
    }
    VEC_RELEASE(lane->marks);
    *lane = unfolded;
}

/* Once they are sorted, another mark may come between a start and the end that followed it. */
void lane_sort(struct lane *lane)
{
    if (is_in_order(lane))
        return;
    unfold_polls(lane);
    VEC_SORT(lane->marks, ts_ns);
}

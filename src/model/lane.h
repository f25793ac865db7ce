/* One worker's events, as a reader finds them. */
#pragma once

#include "containers/vec.h"
#include "model/rows.h"

enum mark_kind {
    MARK_POLL_START,
    MARK_POLL_END,
    MARK_PARK,
    MARK_UNPARK,
    MARK_WHOLE_POLL, /* a start and the end that followed it, in half the room */
};

/* An event of one worker. */
struct mark {
    int64_t ts_ns;
    union {
        int64_t task_id;     /* poll start */
        int64_t cpu_time_ns; /* park and unpark: the thread's running total */
        bool stays_ready;    /* poll end, if preemptive: it needs no wake to run again */
    };
    union {
        int64_t delay_ns;      /* poll start, where the runtime measures it */
        int64_t sched_wait_ns; /* unpark */
        int64_t began_ns;      /* poll end: the start that its thread wrote before it, or 0 */
        struct {
            uint32_t dur_ns, delay_ns;
        } whole;
    };
    union {
        str_id spawn_loc;   /* poll start */
        str_id stop_reason; /* poll end */
        uint32_t tid;       /* park and unpark; 0 if unknown */
    };
    int16_t local_queue;
    uint8_t kind;
    uint8_t piece; /* differs from its neighbour's when events were lost between the two */
};

struct lane {
    int32_t recorded_id; /* NULL_SMALL for polls that ran on no worker */
    VEC(struct mark) marks;
    uint32_t losses;         /* how many of its capture's came before `piece` */
    uint8_t piece;           /* for the next mark. It is 0 only before the first loss */
    bool begins_with_worker; /* the worker did nothing in the trace before its first mark */
};

enum { NO_WHOLE_DELAY = INT32_MAX };

/* A park or an unpark, from a recorder that knows only its time. */
static inline struct mark bare_idle_mark(enum mark_kind kind, int64_t ts_ns)
{
    return (struct mark){ts_ns, .cpu_time_ns = NULL_INT, .sched_wait_ns = NULL_INT,
                         .kind = (uint8_t)kind};
}

static inline bool mark_starts_poll(const struct mark *mark)
{
    return mark->kind == MARK_POLL_START || mark->kind == MARK_WHOLE_POLL;
}

static inline bool mark_is_park_or_unpark(const struct mark *mark)
{
    return mark->kind == MARK_PARK || mark->kind == MARK_UNPARK;
}

static inline int64_t mark_end_ns(const struct mark *mark)
{
    return mark->ts_ns + (mark->kind == MARK_WHOLE_POLL ? mark->whole.dur_ns : 0);
}

/* The recorded scheduling delay of a mark that starts a poll. */
static inline int64_t mark_delay_ns(const struct mark *mark)
{
    if (mark->kind == MARK_POLL_START)
        return mark->delay_ns;
    return mark->whole.delay_ns == NO_WHOLE_DELAY ? NULL_INT : mark->whole.delay_ns;
}

/* The mark after `mark` on its lane, unless there is none or events were lost between them. */
static inline const struct mark *mark_after(const struct lane *lane, const struct mark *mark)
{
    return mark != VEC_LAST(lane->marks) && mark[1].piece == mark->piece ? &mark[1] : NULL;
}

/* Ends the poll that the lane's last mark starts. Nearly all can be folded into their starts. */
static inline void lane_end_last_poll(struct lane *lane, int64_t ts_ns)
{
    struct mark *start = VEC_LAST(lane->marks);
    if ((uint64_t)(ts_ns - start->ts_ns) > UINT32_MAX || start->delay_ns >= NO_WHOLE_DELAY) {
        int64_t began_ns = ts_ns > start->ts_ns ? start->ts_ns : 0;
        VEC_PUSH(lane->marks, ts_ns, .began_ns = began_ns, .kind = MARK_POLL_END,
                 .piece = lane->piece);
        return;
    }
    uint32_t delay_ns = start->delay_ns == NULL_INT ? NO_WHOLE_DELAY : (uint32_t)start->delay_ns;
    start->kind = MARK_WHOLE_POLL;
    start->whole.dur_ns = (uint32_t)(ts_ns - start->ts_ns);
    start->whole.delay_ns = delay_ns;
}

/* Starts a new piece if the capture has had losses since the last call, however many. */
void lane_note_losses(struct lane *lane, uint32_t losses);

/* Appends the marks of `from`. `losses` is how many the capture of `to` had before them. */
void lane_absorb(struct lane *to, struct lane *from, uint32_t losses);

/* Puts the marks in time order, stably, with no other poll's end between a start and its own. */
void lane_sort(struct lane *lane);

/* Gives each poll of at least that length a mark for its start and one for its end. */
void lane_unfold(struct lane *lane, int64_t least_ns);

/* The piece that comes `steps` losses after `piece`. */
uint8_t piece_after(uint8_t piece, uint8_t steps);

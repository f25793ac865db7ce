/*
 * A program can pause its recording, and nothing marks that. A poll's start from before the pause
 * and another's end from after it then look like one long poll.
 *
 * The recorder's own thread samples the queues every 10 ms or so, however stuck the workers are.
 * A pause is a silence of that thread and of every worker.
 */
#include "containers/sort.h"
#include "readers/dial9/reading.h"
#include "text/units.h"

/* Longer than a CPU quota's period, for which all of a process can be held up. */
#define SHORTEST_PAUSE_NS (150 * MILLISECOND)

/* The longest usual time between two samples. Workers may run this long after the last sample. */
#define USUAL_INTERVAL_NS (50 * MILLISECOND)

#define SHORTEST_SILENCE_NS (SHORTEST_PAUSE_NS - 2 * USUAL_INTERVAL_NS)

enum { LEAST_REGULAR_SAMPLES_PER_SILENCE = 4 };

struct silence {
    int64_t start_ns, end_ns; /* a usual interval inside the samples on each side */
    bool is_explained;        /* a worker has an event in it, or a known loss covers it */
    bool is_cut;
};

typedef VEC(struct silence) silences;

/* Finds no silences unless the queue samples are mostly regular. */
static silences find_silences(struct capture *capture)
{
    silences found = {0};
    size_t regular_samples = 0;
    int64_t last_ns = NULL_INT;
    str_id queue_name = strings_add(capture->strings, "global_queue");
    VEC_SORT(capture->counters, ts_ns);
    VEC_EACH (counter, capture->counters) {
        if (counter->name != queue_name || counter->ts_ns == last_ns)
            continue;
        if (last_ns != NULL_INT && counter->ts_ns - last_ns >= SHORTEST_PAUSE_NS)
            VEC_PUSH(found, last_ns + USUAL_INTERVAL_NS, counter->ts_ns - USUAL_INTERVAL_NS);
        regular_samples += last_ns != NULL_INT && counter->ts_ns - last_ns <= USUAL_INTERVAL_NS;
        last_ns = counter->ts_ns;
    }
    if (regular_samples < LEAST_REGULAR_SAMPLES_PER_SILENCE * found.count)
        VEC_RELEASE(found);
    return found;
}

/* Returns the first silence that ends after `ts_ns`, or NULL. */
static struct silence *silence_after(const silences *all, int64_t ts_ns)
{
    size_t over = VEC_COUNT_BELOW(*all, end_ns, ts_ns + 1);
    return over < all->count ? &all->items[over] : NULL;
}

static void explain_silences(const silences *all, const struct lane *lane)
{
    struct silence *silence = all->items;
    VEC_SCAN (mark, lane->marks) {
        if (silence->end_ns <= mark->ts_ns && !(silence = silence_after(all, mark->ts_ns)))
            return;
        bool precedes_loss = mark != VEC_LAST(lane->marks) && !mark_after(lane, mark) &&
                             mark[1].ts_ns >= silence->end_ns;
        silence->is_explained |= mark_end_ns(mark) > silence->start_ns || precedes_loss;
    }
}

static int64_t length_of(const struct silence *silence)
{
    return silence->end_ns - silence->start_ns + 2 * USUAL_INTERVAL_NS;
}

/* A poll that lasted mostly outside the silence was really long, whatever held the recorder up. */
static bool cut_between(const silences *all, const struct mark *mark, const struct mark *next)
{
    bool is_poll = mark->kind == MARK_POLL_START && next->kind == MARK_POLL_END;
    for (struct silence *silence = silence_after(all, mark->ts_ns);
         silence && silence <= VEC_LAST(*all) && silence->end_ns <= next->ts_ns; silence++) {
        bool is_most = length_of(silence) >= (next->ts_ns - mark->ts_ns) / 2;
        if (!silence->is_explained && (!is_poll || is_most)) {
            silence->is_cut = true;
            return true;
        }
    }
    return false;
}

/* A poll that began as the recording stopped has not hung just because its end is missing. */
static void end_poll_lost_to_pause(const silences *all, struct lane *lane)
{
    struct mark last = *VEC_LAST(lane->marks);
    const struct silence *silence = silence_after(all, last.ts_ns);
    if (last.kind == MARK_POLL_START && silence && !silence->is_explained &&
        last.ts_ns >= silence->start_ns - 2 * USUAL_INTERVAL_NS)
        VEC_PUSH(lane->marks, silence->end_ns + USUAL_INTERVAL_NS, .kind = MARK_POLL_END,
                 .piece = last.piece);
}

static void cut_lane(const silences *all, struct lane *lane)
{
    uint8_t cuts = 0;
    end_poll_lost_to_pause(all, lane);
    VEC_EACH_FROM (mark, lane->marks, 1) {
        PREFETCH_PAST(mark);
        if (mark->ts_ns - mark[-1].ts_ns >= SHORTEST_SILENCE_NS && cut_between(all, mark - 1, mark))
            cuts = piece_after(cuts, 1);
        mark->piece = piece_after(mark->piece, cuts);
    }
    lane->piece = piece_after(lane->piece, cuts);
}

static void note_pauses(struct capture *capture, const silences *all)
{
    int64_t pauses = 0, paused_ns = 0;
    VEC_EACH (silence, *all) {
        pauses += silence->is_cut;
        paused_ns += silence->is_cut ? length_of(silence) : 0;
    }
    if (pauses > 0)
        capture_add_problem(capture, "paused", pauses, NULL_INT,
                            "for %.2f s the recording was paused, or the whole process stood "
                            "still; nothing is paired across that",
                            (double)paused_ns / SECOND);
}

void cut_out_pauses(struct capture *capture)
{
    silences all = find_silences(capture);
    if (all.count == 0)
        return;
    VEC_EACH (lane, capture->lanes) {
        lane_sort(lane);
        lane_unfold(lane, SHORTEST_SILENCE_NS);
        explain_silences(&all, lane);
    }
    VEC_EACH (lane, capture->lanes) {
        if (lane->marks.count > 0)
            cut_lane(&all, lane);
    }
    note_pauses(capture, &all);
    VEC_RELEASE(all);
}

/* Corrections that need all the segments of a process. */
#include "readers/dial9/reading.h"
#include "text/text.h"

/*
 * Ids 254 and 255 usually mean "no worker". But worker ids keep counting up, so a process that
 * makes enough workers really uses them.
 */
static bool has_made_worker(const struct capture *capture, int32_t id)
{
    VEC_EACH (member, capture->members) {
        if (member->recorded_id >= id)
            return true;
    }
    VEC_EACH (lane, capture->lanes) {
        if (lane->recorded_id > UNKNOWN_THREAD_ID || lane->recorded_id == BLOCKING_POOL_ID - 1)
            return true;
        if (lane->recorded_id != BLOCKING_POOL_ID)
            continue;
        VEC_EACH (mark, lane->marks) {
            if (mark_is_park_or_unpark(mark))
                return true; /* the blocking pool never parks */
        }
    }
    return false;
}

static void disown_lanes_of_no_worker(struct capture *capture)
{
    VEC_EACH (lane, capture->lanes) {
        int32_t id = lane->recorded_id;
        if (id != real_worker(id) && !has_made_worker(capture, id))
            lane->recorded_id = NULL_SMALL;
    }
}

/* Any perf event can drive the CPU profiler, which still marks all its samples as on-CPU. */
static void relabel_samples_of_no_clock(struct capture *capture)
{
    const char *source = metadata_value(capture, "cpu.profile.event_source");
    if (!source || text_equal(source, "sw_cpu_clock") || text_equal(source, "sw_task_clock") ||
        text_equal(source, "hw_cpu_cycles"))
        return;
    capture_add_problem(capture, "not_cpu_time", 1, NULL_INT,
                        "the CPU profiler sampled on %s, so its samples are not CPU time", source);
    str_id event = strings_add(capture->strings, source);
    VEC_EACH (sample, capture->samples) {
        if (sample->source == SOURCE_CPU) {
            sample->source = SOURCE_OTHER;
            sample->event = event;
        }
    }
    capture->process.cpu_period_ns = NULL_INT;
}

void settle_process(struct capture *capture)
{
    disown_lanes_of_no_worker(capture);
    relabel_samples_of_no_clock(capture);
    cut_out_pauses(capture);
    split_unnamed_runtimes(capture);
}

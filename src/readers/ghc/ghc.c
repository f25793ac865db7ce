#include "readers/ghc/ghc.h"

#include "readers/ghc/reading.h"

#include <string.h>

#define MAGIC "hdrbhetb"

#define LOG_SCHEDULER "run with +RTS -l, which includes the scheduler's events"
#define ALLOCATE_LESS                                                                              \
    "Allocate less, or keep less alive. A larger nursery (+RTS -A64m) means fewer collections"
#define LET_IT_STOP                                                                                \
    "GHC stops a thread only when it allocates. Compile tight loops with -fno-omit-yields, and "   \
    "make slow foreign calls safe. Otherwise check whether the machine is short of CPU."
#define ADD_CAPABILITIES                                                                           \
    "Add capabilities (+RTS -N) if there are cores to spare, or keep fewer threads busy at once."

static const struct format_phrase phrases[] = {
    {"worker", "capability"},
    {"workers", "capabilities"},
    {"task", "thread"},
    {"tasks", "threads"},
    {"poll", "run"},
    {"polls", "runs"},
    {"polled", "run"},

    {"gc_time", ALLOCATE_LESS "."},
    {"gc_pause",
     "A pause grows with the live data that is copied. Keep less alive, move it to a "
     "compact region, or try +RTS --nonmoving-gc. If little was copied, the collector's "
     "threads were short of CPU: try +RTS -qg."},
    {"gc_sync", LET_IT_STOP},
    {"gc", ALLOCATE_LESS "."},
    {"not_preempted", LET_IT_STOP},
    {"never_yielded", LET_IT_STOP},
    {"long_poll", "A thread keeps its capability for a time slice, 20 ms by default, and longer "
                  "if it does not allocate. Shorten the slice (+RTS -C), or add capabilities."},
    {"backlog", ADD_CAPABILITIES},
    {"saturated", ADD_CAPABILITIES},
    {"parked", "The capability was slow to start it. Check whether the machine is short of CPU."},
    {"stuck_task", "Look for a thread that keeps its capability: a loop that does not allocate, "
                   "or an unsafe foreign call."},
    {"task_leak", "Give what they wait for a timeout, or tie them to their parent with withAsync."},
    {"damaged_input", "The runtime writes its log in blocks, and the last as it exits. Let the "
                      "program exit normally, and copy the log after that."},
    {"partly_observed",
     "Let the program exit normally, so that every capability's events are written."},
    {"no_symbols", "Compile with -finfo-table-map, and keep the IPE events in the same log."},
    {"assumed_stack_order", "If it was 0.1 or 0.2, give --stack-layout old."},
    {0},
};

static const struct format ghc_format = {
    .name = "GHC eventlog",
    .traits = {.runtime_kind = "ghc",
               .preemptive = true,
               .parks_inferred = true,
               .own_queues = true,
               .logs_per_worker = true},
    .remedies =
        {
            [FEATURE_POLLS] = LOG_SCHEDULER,
            [FEATURE_WAKES] = LOG_SCHEDULER,
            [FEATURE_TASKS] = LOG_SCHEDULER,
            [FEATURE_GC_PAUSES] = "run with +RTS -l, which includes the collector's events",
            [FEATURE_CPU_SAMPLES] = "compile with -prof -fprof-auto and run with +RTS -p -l",
            [FEATURE_WALL_SAMPLES] = "run under ghc-stack-profiler, which needs GHC 9.10 or later",
        },
    .phrases = phrases,
};

static bool recognises(struct bytes head)
{
    return bytes_start_with(head, MAGIC, strlen(MAGIC));
}

static void finish_capture(const struct reading *reading)
{
    struct capture *capture = reading->capture;
    if (reading->has_runs)
        capture_note_feature(capture, FEATURE_WAKES); /* even if no thread needed one */
    if (reading->malformed > 0)
        capture_add_problem(capture, "corrupt", reading->malformed, NULL_INT,
                            "events or stack samples whose contents make no sense are skipped");
    if (reading->unresolved > 0)
        capture_add_problem(capture, "unresolved", reading->unresolved, NULL_INT,
                            "frames that the log never defines have no name");
}

static void definitions_release(struct definitions *definitions)
{
    map_release(&definitions->kept);
    map_release(&definitions->frames);
}

static void reading_release(struct reading *reading)
{
    VEC_RELEASE(reading->steps);
    VEC_RELEASE(reading->kept_ends);
    buf_release(&reading->kept_bytes);
    buf_release(&reading->scratch);
    definitions_release(&reading->cost_centres);
    definitions_release(&reading->info_tables);
    map_release(&reading->strings);
    map_release(&reading->locations);
}

/* The format has no version to refuse: its header declares whatever a new GHC adds. */
static bool read_log(struct stream *stream, const char *path, struct recording *recording,
                     struct error *err)
{
    struct reading reading = {recording, recording_add_capture(recording, &ghc_format, path)};
    decode_log(stream, &reading);
    settle_layout(&reading);
    replay_steps(&reading);
    finish_capture(&reading);
    reading_release(&reading);
    return true;
}

const struct reader ghc_reader = {recognises, read_log};

#include "readers/ghc/ghc.h"

#include "readers/ghc/reading.h"

#include <string.h>

#define MAGIC "hdrbhetb"

#define LOG_SCHEDULER "run with +RTS -l, which includes the scheduler's events"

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
};

static bool recognises(struct bytes head)
{
    return bytes_start_with(head, MAGIC, strlen(MAGIC));
}

static void finish_capture(const struct ghc_reading *reading)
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

static void reading_release(struct ghc_reading *reading)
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

/* Never fails on a version, because the header declares whatever a new GHC adds. */
static bool read_log(struct stream *stream, const char *path, struct recording *recording,
                     struct error *err)
{
    struct ghc_reading reading = {recording, recording_add_capture(recording, &ghc_format, path)};
    decode_log(stream, &reading);
    settle_layout(&reading);
    replay_steps(&reading);
    finish_capture(&reading);
    reading_release(&reading);
    return true;
}

const struct reader ghc_reader = {recognises, read_log};

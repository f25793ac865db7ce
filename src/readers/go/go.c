#include "readers/go/go.h"

#include "readers/go/reading.h"

#include <ctype.h>
#include <string.h>

/* The header is "go 1.N trace", padded with NULs. N is the release that last changed the format. */
enum { HEADER_BYTES = 16, OLDEST_VERSION = 22, FIRST_TO_MARK_ENDS = 26, NEWEST_VERSION = 26 };

static const struct format go_format = {
    .name = "Go trace",
    .traits = {.runtime_kind = "go", .preemptive = true, .has_spawn_locs = true},
    .remedies =
        {
            [FEATURE_CPU_SAMPLES] = "run pprof.StartCPUProfile, or go test -cpuprofile, as well",
            [FEATURE_SPANS] = "wrap each request in trace.NewTask or trace.WithRegion",
        },
};

/* Returns 0 if the file is not a Go trace. */
static int version_of(struct bytes head)
{
    static const char prefix[] = "go 1.", suffix[] = " trace\0\0";
    if (head.length < HEADER_BYTES || !bytes_start_with(head, prefix, strlen(prefix)))
        return 0;
    int version = 0;
    size_t at = strlen(prefix);
    for (; at + sizeof suffix < HEADER_BYTES && isdigit(head.data[at]); at++)
        version = version * 10 + (head.data[at] - '0');
    return memcmp(head.data + at, suffix, sizeof suffix) == 0 ? version : 0;
}

static bool recognises(struct bytes head)
{
    return version_of(head) != 0;
}

static struct names intern_names(struct strings *strings)
{
    return (struct names){
        .finished = strings_add(strings, "finished"),
        .syscall = strings_add(strings, "syscall"),
        .yield = strings_add(strings, "yield"),
        .preempted = strings_add(strings, "preempted"),
        .suspended = strings_add(strings, "suspended"),
        .coroutine = strings_add(strings, "coroutine"),
        .sleep = strings_add(strings, "sleep"),
        .network = strings_add(strings, "network"),
        .heap_live = strings_add(strings, "heap_live_bytes"),
        .heap_goal = strings_add(strings, "heap_goal_bytes"),
    };
}

static void count_events(const struct go_reading *reading)
{
    struct capture *capture = reading->capture;
    for (size_t tag = 0; tag < COUNT_OF(event_kinds); tag++) {
        if (reading->event_counts[tag] > 0)
            reader_count_events(capture, strings_add(capture->strings, event_kinds[tag].name),
                                reading->event_counts[tag]);
    }
}

static void finish_capture(struct go_reading *reading, int version)
{
    struct capture *capture = reading->capture;
    buf_truncate(&reading->scratch, 0);
    buf_printf(&reading->scratch, "go 1.%d", version);
    VEC_PUSH(capture->metadata, .key = strings_add(capture->strings, "trace_version"),
             .value = strings_add(capture->strings, reading->scratch.data));
    if (reading->has_events) { /* always recorded, so no events means that none happened */
        capture_note_feature(capture, FEATURE_WAKES);
        capture_note_feature(capture, FEATURE_TASKS);
        capture_note_feature(capture, FEATURE_GC_PAUSES);
    }
    if (reading->misplaced_ends > 0)
        capture_add_problem(capture, "unpaired_region", reading->misplaced_ends, NULL_INT,
                            "regions were still open when the one around them ended; each lasts "
                            "until an End of its own name, and has no duration without one");
    if (reading->malformed > 0)
        capture_add_problem(capture, "corrupt", reading->malformed, NULL_INT,
                            "events that contradict those before them are skipped");
}

static void reading_release(struct go_reading *reading)
{
    VEC_RELEASE(reading->threads);
    VEC_RELEASE(reading->procs);
    VEC_RELEASE(reading->goroutines);
    VEC_RELEASE(reading->free_goroutines);
    map_release(&reading->thread_numbers);
    map_release(&reading->goroutine_numbers);
    VEC_RELEASE(reading->regions);
    map_release(&reading->open_regions);
    map_release(&reading->ended_callbacks);
    map_release(&reading->task_sites);
    map_release(&reading->task_owners);
    buf_release(&reading->scratch);
}

static bool read_trace(struct stream *stream, const char *path, struct recording *recording,
                       struct error *err)
{
    int version = version_of(stream_peek(stream, HEADER_BYTES));
    if (version < OLDEST_VERSION)
        return FAIL(err, STATUS_IO,
                    "is a Go trace in the format of Go 1.%d; build the program with Go 1.%d or "
                    "later and record it again, or open this one with go tool trace",
                    version, OLDEST_VERSION);
    if (version > NEWEST_VERSION)
        return FAIL(err, STATUS_IO,
                    "is a Go trace in the format of Go 1.%d, and this t9 reads those of 1.%d to "
                    "1.%d; upgrade t9, or record with an older Go",
                    version, OLDEST_VERSION, NEWEST_VERSION);
    stream_consume(stream, HEADER_BYTES);
    struct generation next = {0};
    for (bool has_more = true; has_more;) {
        struct go_reading reading = {recording, recording_add_capture(recording, &go_format, path),
                                     intern_names(recording->strings), next};
        has_more = read_generations(stream, &reading, version >= FIRST_TO_MARK_ENDS);
        next = reading.generation;
        count_events(&reading);
        finish_capture(&reading, version);
        reading_release(&reading);
    }
    return true;
}

const struct reader go_reader = {recognises, read_trace};

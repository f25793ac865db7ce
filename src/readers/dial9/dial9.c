#include "readers/dial9/dial9.h"

#include "readers/dial9/reading.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <string.h>

#define OLD_MAGIC "TOKIOTRC"

enum { DEFAULT_SAMPLE_HZ = 99, DEFAULT_BYTES_PER_SAMPLE = 512 * 1024, MOST_DAMAGE_ROWS = 100 };

#define ATTACH "attach the runtime with attach_tokio_runtime() and build with --cfg tokio_unstable"

#define TOKIO_TRAITS .runtime_kind = "tokio", .workers_drive_io = true, .has_spawn_locs = true

static const struct format dial9_format = {
    .name = "dial9",
    .traits = {TOKIO_TRAITS},
    .settle = settle_process,
    .remedies =
        {
            [FEATURE_POLLS] = ATTACH,
            [FEATURE_PARKS] = "no worker parked: it never ran out of work, or is not attached",
            [FEATURE_CPU_TIME] = "workers report it as they park, on Linux",
            [FEATURE_KERNEL_WAIT] = "workers report it for one park in ten, on Linux",
            [FEATURE_WAKES] = "spawn tasks with dial9::spawn instead of tokio::spawn",
            [FEATURE_TASKS] = "set task_tracking_enabled(true) and build with --cfg tokio_unstable",
            [FEATURE_TASK_ENDS] = ATTACH,
            [FEATURE_GLOBAL_QUEUE] = ATTACH,
            [FEATURE_LOCAL_QUEUE] = ATTACH,
            [FEATURE_CPU_SAMPLES] = "enable the cpu-profiling feature and with_cpu_profiling()",
            [FEATURE_SCHED_SAMPLES] =
                ("call with_sched_events() with include_kernel(true), as root "
                 "or with kernel.perf_event_paranoid at most 1"),
            [FEATURE_SYMBOLS] = "use a sealed segment of a profiled run: .active files have none",
            [FEATURE_SPANS] = "add Dial9TracingLayer, from dial9-utils, to the tracing subscriber",
            [FEATURE_TASK_DUMPS] =
                "enable the taskdump feature and set task_dump_config(TaskDumpConfig::default())",
            [FEATURE_ALLOCATIONS] =
                "enable the memory-profiling feature and install Dial9Allocator",
            [FEATURE_FREES] = "set track_liveset(true) in the memory profiler's config",
            [FEATURE_RESOURCES] = "enable process-resource and with_process_resource_usage()",
            [FEATURE_ACCEPT_QUEUES] = "enable linux-socket and with_socket_accept_queues()",
        },
};

#define UNFLUSHED "the file is unsealed, and they had not been flushed to it"

/*
 * For a trace whose workers never flushed their events. Its recorder was set up correctly, so the
 * usual advice on how to record would mislead.
 */
static const struct format unflushed_format = {
    .name = "dial9",
    .traits = {TOKIO_TRAITS},
    .settle = settle_process,
    .remedies = {[FEATURE_POLLS] = UNFLUSHED,
                 [FEATURE_PARKS] = UNFLUSHED,
                 [FEATURE_WAKES] = UNFLUSHED,
                 [FEATURE_TASKS] = UNFLUSHED,
                 [FEATURE_SYMBOLS] = "use a sealed segment: .active files have none"},
};

/* Queue depths show that a runtime was attached. */
static void note_if_unflushed(struct capture *capture, const char *path)
{
    if (text_ends_with(path, ".active") && capture->lanes.count == 0 &&
        capture_has(capture, FEATURE_GLOBAL_QUEUE)) {
        capture->format = &unflushed_format;
        capture_add_problem(capture, "unflushed", 1, NULL_INT, "no worker had flushed its events");
    }
}

/* A boot id is four letters, a dash and the pid. */
static void note_pid(struct capture *capture)
{
    const char *boot_id = strings_get(capture->strings, capture->segment.boot_id);
    int64_t pid;
    if (boot_id && strcspn(boot_id, "-") == 4 && boot_id[4] && integer_parse(boot_id + 5, &pid))
        capture->process.pid = pid;
}

static void note_dropped(struct capture *capture, const char *kind, int64_t *count,
                         const char *message)
{
    if (*count > 0)
        capture_add_problem(capture, kind, *count, NULL_INT, "%s", message);
    *count = 0;
}

static void finish_capture(struct dial9_reading *reading)
{
    struct capture *capture = reading->capture;
    VEC_EACH (binding, reading->bindings) {
        reader_count_events(capture, binding->name, binding->count);
        binding->count = 0;
    }
    if (capture->events.count > 0 && capture->process.start_ns == NULL_INT)
        capture_note_time(capture, 0); /* all its events are untimed */
    if (reading->local_queues_are_dummies)
        capture->features &= ~(1U << FEATURE_LOCAL_QUEUE);
    if (capture->samples.count > 0 && capture->process.cpu_period_ns == NULL_INT)
        capture->process.cpu_period_ns = SECOND / DEFAULT_SAMPLE_HZ;
    if (capture->heap_events.count > 0 && capture->bytes_per_allocation_sample == NULL_INT)
        capture->bytes_per_allocation_sample = DEFAULT_BYTES_PER_SAMPLE;
    note_dropped(capture, "dropped_allocations", &reading->dropped_allocations,
                 "the recorder dropped allocation samples, so estimates are low");
    note_dropped(capture, "dropped_frees", &reading->dropped_frees,
                 "the recorder dropped frees, so freed memory looks live");
    note_pid(capture);
    note_if_unflushed(capture, reading->path);
}

void reading_start_capture(struct dial9_reading *reading)
{
    if (reading->capture)
        finish_capture(reading);
    reading->capture = recording_add_capture(reading->recording, &dial9_format, reading->path);
    reading->local_queues_are_dummies = false;
    reading->lane = NULL;
    reading->is_in_poll = false;
}

static void note_first_event(struct capture *capture, const struct wire_event *event)
{
    capture->fingerprint =
        hash_bytes(event->encoded.data, event->encoded.length) ^ (uint64_t)event->ts_ns;
}

static __attribute__((noinline)) void on_unusual_event(struct dial9_reading *reading,
                                                       const struct wire_event *event)
{
    VEC_EXTEND(reading->bindings, event->schema->index + 1);
    struct binding *binding = &reading->bindings.items[event->schema->index];
    if (!binding->meaning)
        binding_init(binding, reading, event->schema);
    binding->is_usual = !binding->meaning->describes_trace && event->schema->timed;
    binding->meaning->handle(reading, (struct bound_event){event, binding});
    binding->count++;
    if (binding->is_usual && reading->capture->process.start_ns == NULL_INT)
        note_first_event(reading->capture, event);
    if (binding->is_usual)
        capture_note_time(reading->capture, event->ts_ns);
}

/* A short cut for nearly every event: its schema is bound, and it is not the earliest so far. */
static void on_event(void *context, const struct wire_event *event)
{
    struct dial9_reading *reading = context;
    struct process *process = &reading->capture->process;
    size_t index = event->schema->index;
    if (index >= reading->bindings.count || !reading->bindings.items[index].is_usual ||
        process->start_ns == NULL_INT || event->ts_ns < process->start_ns) {
        on_unusual_event(reading, event);
        return;
    }
    struct binding *binding = &reading->bindings.items[index];
    process->end_ns = MAX(process->end_ns, event->ts_ns);
    binding->count++;
    binding->meaning->handle(reading, (struct bound_event){event, binding});
}

static void on_damage(void *context, int64_t offset, int64_t resumed)
{
    struct dial9_reading *reading = context;
    struct capture *capture = reading->capture;
    reading->lane = NULL; /* so that the next lane learns of the loss */
    capture_note_loss(capture);
    if (capture->problems.count >= MOST_DAMAGE_ROWS)
        VEC_LAST(capture->problems)->count++;
    else
        capture_add_problem(capture, "corrupt", 1, offset,
                            "corrupt at byte %" PRId64 "; skipped %" PRId64
                            " bytes, to the end of the batch",
                            offset, resumed - offset);
}

static void on_batch_end(void *context)
{
    ((struct dial9_reading *)context)->is_in_poll = false;
}

static bool recognises(struct bytes head)
{
    return bytes_start_with(head, WIRE_MAGIC, sizeof WIRE_MAGIC) ||
           bytes_start_with(head, OLD_MAGIC, strlen(OLD_MAGIC));
}

static bool check_version(struct bytes head, struct error *err)
{
    if (bytes_start_with(head, OLD_MAGIC, strlen(OLD_MAGIC)))
        return FAIL(err, STATUS_IO,
                    "a dial9 0.1 trace, which t9 cannot read; record again with 0.2 or later");
    if (head.length >= WIRE_HEADER_BYTES && head.data[WIRE_HEADER_BYTES - 1] != WIRE_VERSION)
        return FAIL(err, STATUS_IO,
                    "dial9 format version %u; this t9 reads version %d (dial9 0.2 to 0.5)",
                    head.data[WIRE_HEADER_BYTES - 1], WIRE_VERSION);
    return true;
}

/* A boot id in the file outranks one in its path. */
static void name_segment(struct capture *capture, const char *path)
{
    struct segment_name name = segment_name_from_path(capture->strings, path);
    struct segment_name *segment = &capture->segment;
    segment->boot_id = segment->boot_id ? segment->boot_id : name.boot_id;
    segment->origin[ORIGIN_OF_PATH] = name.origin[ORIGIN_OF_PATH];
    segment->series = name.series;
    segment->number = name.number;
}

static bool read_trace(struct stream *stream, const char *path, struct recording *recording,
                       struct error *err)
{
    if (!check_version(stream_peek(stream, strlen(OLD_MAGIC)), err))
        return false;
    struct dial9_reading reading = {.recording = recording, .path = path};
    reading_start_capture(&reading);
    struct capture *first = reading.capture;
    struct wire_sink sink = {&reading, on_event, on_damage, on_batch_end};
    struct wire_result result = wire_decode(stream, recording, &sink);
    reader_note_ending(reading.capture, stream, result.cut_offset);
    if (result.unresolved > 0)
        capture_add_problem(reading.capture, "unresolved", result.unresolved, NULL_INT,
                            "strings or stacks that the file never defines are NULL");
    if (reading.capture == first)
        name_segment(first, path);
    finish_capture(&reading);
    VEC_EACH (binding, reading.bindings)
        VEC_RELEASE(binding->extras);
    VEC_RELEASE(reading.bindings);
    VEC_RELEASE(reading.span_fields);
    VEC_RELEASE(reading.recent_sets);
    buf_release(&reading.scratch);
    return true;
}

const struct reader dial9_reader = {recognises, read_trace, .reads_side_by_side = true};

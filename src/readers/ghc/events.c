/*
 * The first pass. The environment event has no case here on purpose: it holds whatever
 * secrets the process was given. For the same reason only the first argument is kept.
 */
#include "readers/ghc/reading.h"
#include "text/json.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

enum { CAPABILITY_SET_BYTES = 4 };

uint32_t keep(struct ghc_reading *reading, struct cursor *payload)
{
    struct bytes rest = take_rest(payload);
    buf_add(&reading->kept_bytes, rest.data, rest.length);
    VEC_ADD(reading->kept_ends, reading->kept_bytes.length);
    return (uint32_t)reading->kept_ends.count;
}

struct cursor kept_payload(const struct ghc_reading *reading, uint32_t kept)
{
    size_t start = kept > 1 ? reading->kept_ends.items[kept - 2] : 0;
    size_t end = kept > 0 ? reading->kept_ends.items[kept - 1] : 0;
    const uint8_t *bytes = (const uint8_t *)buf_string(&reading->kept_bytes);
    return cursor_over((struct bytes){bytes + start, end - start});
}

/* A size or a duration. */
static int64_t take_amount(struct cursor *payload)
{
    uint64_t amount = take_uint(payload, 8);
    if (amount >= LATEST_TIME)
        cursor_fail(payload, CURSOR_INVALID);
    return payload->fault ? NULL_INT : (int64_t)amount;
}

static void take_step(struct ghc_reading *reading, struct log_event *event)
{
    struct cursor *payload = &event->payload;
    struct step step = {event->ts_ns, .tag = event->tag, .capability = event->capability};
    switch (event->tag) {
    case TAG_CREATE_THREAD:
    case TAG_CREATE_SPARK_THREAD:
    case TAG_RUN:
    case TAG_RUNNABLE:
        step.thread = (uint32_t)take_uint(payload, 4);
        reading->has_runs |= event->tag == TAG_RUN;
        break;
    case TAG_STOP:
        step.thread = (uint32_t)take_uint(payload, 4);
        step.status = (int64_t)take_uint(payload, 2);
        break;
    case TAG_MIGRATE:
    case TAG_WAKEUP:
        step.thread = (uint32_t)take_uint(payload, 4);
        step.target = (int64_t)take_uint(payload, 2);
        break;
    case TAG_THREAD_LABEL:
        step.thread = (uint32_t)take_uint(payload, 4);
        step.label = string_of(reading, take_text(payload));
        break;
    case TAG_CREATE_CAPABILITY:
        step.capability = (uint16_t)take_uint(payload, 2);
        break;
    case TAG_GC_STATISTICS:
        cursor_take(payload, CAPABILITY_SET_BYTES);
        step.generation = (uint32_t)take_uint(payload, 2);
        step.copied_bytes = take_amount(payload);
        break;
    case TAG_COST_CENTRE_SAMPLE:
        step.kept = keep(reading, payload);
        break;
    case TAG_GC_START:
    case TAG_GC_END:
    case TAG_REQUEST_SEQUENTIAL_GC:
    case TAG_REQUEST_PARALLEL_GC:
        break;
    default:
        return;
    }
    if (!payload->fault)
        VEC_ADD(reading->steps, step);
}

static void take_message(struct ghc_reading *reading, struct log_event *event, const char *name)
{
    struct capture *capture = reading->capture;
    struct buf *fields = &reading->scratch;
    struct bytes text = take_rest(&event->payload);
    buf_truncate(fields, 0);
    buf_add_string(fields, "{\"message\":");
    json_add_text(fields, (const char *)text.data, text.length);
    if (event->capability != NO_CAPABILITY)
        buf_printf(fields, ",\"capability\":%u", event->capability);
    buf_add_char(fields, '}');
    VEC_PUSH(capture->events, .name = strings_add(capture->strings, name),
             .fields = strings_add(capture->strings, fields->data), .ts_ns = event->ts_ns);
}

/* Each capability counts its own allocation. The other figures are of the whole heap. */
static void take_heap_counter(struct ghc_reading *reading, struct log_event *event,
                              const char *name)
{
    struct capture *capture = reading->capture;
    cursor_take(&event->payload, CAPABILITY_SET_BYTES);
    int64_t bytes = take_amount(&event->payload);
    buf_truncate(&reading->scratch, 0);
    if (event->tag == TAG_HEAP_ALLOCATED)
        buf_printf(&reading->scratch, "capability %u", event->capability);
    if (bytes != NULL_INT)
        VEC_PUSH(capture->counters, .name = strings_add(capture->strings, name),
                 .scope = reading->scratch.length
                              ? strings_add(capture->strings, reading->scratch.data)
                              : 0,
                 .ts_ns = event->ts_ns, .value = bytes);
}

static void take_version(struct ghc_reading *reading, struct cursor *payload)
{
    struct capture *capture = reading->capture;
    cursor_take(payload, CAPABILITY_SET_BYTES);
    struct bytes version = take_text(payload);
    reading->has_odd_statuses = bytes_start_with(version, "GHC-7.8.2", strlen("GHC-7.8.2"));
    VEC_PUSH(capture->metadata, .key = strings_add(capture->strings, "runtime_version"),
             .value = string_of(reading, version));
}

static void take_program_name(struct ghc_reading *reading, struct cursor *payload)
{
    cursor_take(payload, CAPABILITY_SET_BYTES);
    struct bytes path = take_text(payload);
    size_t start = path.length;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    reading->capture->process.name =
        string_of(reading, (struct bytes){path.data + start, path.length - start});
}

static void take_pid(struct process *process, struct cursor *payload)
{
    cursor_take(payload, CAPABILITY_SET_BYTES);
    int64_t pid = (int64_t)take_uint(payload, 4);
    if (!payload->fault)
        process->pid = pid;
}

static void take_wall_clock(struct process *process, struct log_event *event)
{
    cursor_take(&event->payload, CAPABILITY_SET_BYTES);
    uint64_t seconds = take_uint(&event->payload, 8);
    int64_t nanoseconds = (int64_t)take_uint(&event->payload, 4);
    if (!event->payload.fault && seconds < LATEST_TIME / SECOND - 5)
        process->wall_offset_ns = (int64_t)seconds * SECOND + nanoseconds - event->ts_ns;
}

static void take_definition(struct ghc_reading *reading, struct definitions *definitions,
                            struct cursor *payload, size_t id_bytes)
{
    uint64_t id = take_uint(payload, id_bytes);
    if (!payload->fault)
        map_put(&definitions->kept, id, keep(reading, payload));
}

static void dispatch(struct ghc_reading *reading, struct log_event *event)
{
    struct process *process = &reading->capture->process;
    switch (event->tag) {
    case TAG_LOG_MESSAGE:
        take_message(reading, event, "log");
        break;
    case TAG_USER_MESSAGE:
        take_message(reading, event, "message");
        break;
    case TAG_USER_MARKER:
        take_message(reading, event, "marker");
        break;
    case TAG_HEAP_ALLOCATED:
        take_heap_counter(reading, event, "heap_allocated_bytes");
        break;
    case TAG_HEAP_SIZE:
        take_heap_counter(reading, event, "heap_size_bytes");
        break;
    case TAG_HEAP_LIVE:
        take_heap_counter(reading, event, "heap_live_bytes");
        break;
    case TAG_RUNTIME_VERSION:
        take_version(reading, &event->payload);
        break;
    case TAG_ARGUMENTS:
        take_program_name(reading, &event->payload);
        break;
    case TAG_PID:
        take_pid(process, &event->payload);
        break;
    case TAG_WALL_CLOCK:
        take_wall_clock(process, event);
        break;
    case TAG_PROFILE_BEGIN: {
        int64_t tick_ns = take_amount(&event->payload);
        process->cpu_period_ns = tick_ns > 0 ? tick_ns : NULL_INT;
        break;
    }
    case TAG_COST_CENTRE:
        take_definition(reading, &reading->cost_centres, &event->payload, 4);
        break;
    case TAG_IPE:
        take_definition(reading, &reading->info_tables, &event->payload, 8);
        break;
    case TAG_USER_BINARY:
        take_profiler_message(reading, event);
        break;
    default:
        take_step(reading, event);
    }
}

void take_event(struct ghc_reading *reading, struct log_event *event)
{
    capture_note_time(reading->capture, event->ts_ns);
    dispatch(reading, event);
    reading->malformed += event->payload.fault != CURSOR_OK;
}

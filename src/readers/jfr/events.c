/* Where each of the JDK's events goes. */
#include "readers/jfr/reading.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <math.h>

/* A quicker read or write did work, and did not wait. */
#define SHORTEST_IO_WAIT_NS (100 * MICROSECOND)

static int64_t task_in(struct jfr_reading *reading, const struct java_event *event,
                       enum jfr_slot slot)
{
    const struct java_thread *thread = thread_of_event(reading, event, slot);
    return thread ? thread->task_id : NULL_INT;
}

/* The waker of a park is unknown, unless the park timed out. */
static int64_t waker_of(struct jfr_reading *reading, const struct java_event *event,
                        enum wait_kind kind)
{
    int64_t timeout_ns = jfr_signed(field_of(event, SLOT_TIMEOUT));
    if (kind == FOR_MONITOR)
        return task_in(reading, event, SLOT_PREVIOUS_OWNER);
    if (kind == FOR_NOTIFY && !field_of(event, SLOT_TIMED_OUT).number) {
        struct java_event at_end = {.record = event->record, event->end_ns, event->end_ns};
        return task_in(reading, &at_end, SLOT_NOTIFIER);
    }
    if (kind == FOR_UNPARK && (timeout_ns <= 0 || event->end_ns - event->start_ns < timeout_ns))
        return NULL_INT;
    return ENDED_BY_TIME_OR_IO;
}

static void take_wait(struct jfr_reading *reading, const struct java_event *event, int kind)
{
    int64_t task_id = task_in(reading, event, SLOT_EVENT_THREAD);
    int64_t shortest_ns = kind == FOR_SOCKET || kind == FOR_FILE ? SHORTEST_IO_WAIT_NS : 1;
    if (task_id == NULL_INT || event->end_ns - event->start_ns < shortest_ns)
        return;
    capture_note_feature(reading->capture, FEATURE_WAITS);
    reading->shortest_wait_ns = MIN(reading->shortest_wait_ns, event->end_ns - event->start_ns);
    VEC_PUSH(reading->capture->timed_waits, event->start_ns, event->end_ns, task_id,
             waker_of(reading, event, (enum wait_kind)kind),
             chain_of_wait(reading, event, (enum wait_kind)kind), reading->stop_reasons[kind]);
}

static void take_pinning(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    int64_t task_id = task_in(reading, event, SLOT_EVENT_THREAD);
    if (task_id != NULL_INT && event->start_ns >= 0)
        VEC_PUSH(reading->capture->work_stacks, event->start_ns, event->end_ns - event->start_ns,
                 task_id, chain_of_event(reading, event), OCCASION_PINNED);
}

/* A virtual thread's events name it as their own thread. */
static void take_start_or_end(struct jfr_reading *reading, const struct java_event *event,
                              int is_start)
{
    bool names_thread = field_of(event, SLOT_THREAD).field != NULL;
    int64_t task_id = task_in(reading, event, names_thread ? SLOT_THREAD : SLOT_EVENT_THREAD);
    if (task_id != NULL_INT)
        VEC_PUSH(reading->capture->task_events, event->end_ns, task_id, .is_spawn = is_start);
}

/* In its wall-clock mode, async-profiler writes the same event as for the CPU, with a state. */
static void take_sample(struct jfr_reading *reading, const struct java_event *event, int state)
{
    const char *name = text_of_value(reading, field_of(event, SLOT_STATE));
    if (text_equal(name, "STATE_SLEEPING"))
        state = THREAD_BLOCKED;
    else if (reading->tells_states_apart && text_equal(name, "STATE_RUNNABLE"))
        state = THREAD_RUNNING;
    struct jfr_value repeats = field_of(event, SLOT_SAMPLES);
    const struct java_thread *thread = thread_of_event(
        reading, event,
        field_of(event, SLOT_SAMPLED_THREAD).field ? SLOT_SAMPLED_THREAD : SLOT_EVENT_THREAD);
    VEC_PUSH(reading->capture->samples, event->end_ns, thread ? thread->task_id : NULL_INT,
             .weight = repeats.field ? (uint32_t)repeats.number : 1,
             .tid = thread ? thread->tid : 0, .chain_id = chain_of_event(reading, event),
             .worker_id = NULL_SMALL, .thread_name = thread ? thread->name : 0,
             .event = event->name, .source = state ? SOURCE_WALL : SOURCE_CPU,
             .thread_state = (label)state);
}

/* The object that starts a new buffer stands for the whole buffer. */
static void take_allocation(struct jfr_reading *reading, const struct java_event *event, int weight)
{
    const struct java_thread *thread = thread_of_event(reading, event, SLOT_EVENT_THREAD);
    struct jfr_value size = field_of(event, SLOT_ALLOCATION_SIZE);
    const uint64_t most = UINT64_C(1) << 40;
    struct heap_event row = {event->end_ns,
                             size.field ? (int64_t)MIN(size.number, most) : NULL_INT,
                             .allocated_ns = NULL_INT,
                             .weight_bytes =
                                 (int64_t)MIN(field_of(event, (enum jfr_slot)weight).number, most),
                             .tid = thread ? thread->tid : 0,
                             .chain_id = chain_of_event(reading, event)};
    if (weight == SLOT_WEIGHT)
        VEC_ADD(reading->capture->heap_events, row);
    else
        VEC_ADD(reading->buffer_allocations, row);
}

static struct gc_pause pause_of(const struct java_event *event, int64_t dur_ns)
{
    return (struct gc_pause){.start_ns = MAX(event->start_ns, 0),
                             .dur_ns = MAX(dur_ns, 0),
                             .sync_ns = NULL_INT,
                             .generation = NULL_SMALL,
                             .copied_bytes = NULL_INT,
                             .task_id = NULL_INT,
                             .holdout_task_id = NULL_INT};
}

static void take_pause(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    VEC_ADD(reading->capture->gc_pauses, pause_of(event, event->end_ns - event->start_ns));
}

static void take_collection(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    int64_t paused_ns =
        ticks_to_ns(&reading->header, jfr_signed(field_of(event, SLOT_SUM_OF_PAUSES)));
    VEC_ADD(reading->collections, pause_of(event, paused_ns));
    take_with_fields(reading, event, false);
}

static void add_counter(struct jfr_reading *reading, const struct java_event *event,
                        const char *name, int64_t value)
{
    VEC_PUSH(reading->capture->counters, .name = strings_add(reading->capture->strings, name),
             .ts_ns = event->end_ns, .value = value);
}

static void take_heap(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    bool is_after = text_equal(text_of_value(reading, field_of(event, SLOT_WHEN)), "After GC");
    add_counter(reading, event, is_after ? "heap_live_bytes" : "heap_used_bytes",
                jfr_signed(field_of(event, SLOT_HEAP_USED)));
}

static int64_t percent_in(const struct java_event *event, enum jfr_slot a, enum jfr_slot b)
{
    double share = jfr_real(field_of(event, a)) + (a == b ? 0 : jfr_real(field_of(event, b)));
    return share >= 0 && share < 2 ? llround(100 * share) : NULL_INT;
}

static void take_load(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    add_counter(reading, event, "cpu_pct", percent_in(event, SLOT_JVM_USER, SLOT_JVM_SYSTEM));
    add_counter(reading, event, "machine_cpu_pct",
                percent_in(event, SLOT_MACHINE_TOTAL, SLOT_MACHINE_TOTAL));
}

/* The event's other fields hold the command line, and are left out. */
static void take_jvm(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    struct capture *capture = reading->capture;
    if (jfr_signed(field_of(event, SLOT_PID)) > 0)
        capture->process.pid = jfr_signed(field_of(event, SLOT_PID));
    VEC_PUSH(capture->metadata, .key = strings_add(capture->strings, "jvm_version"),
             .value = strings_add(capture->strings,
                                  text_of_value(reading, field_of(event, SLOT_JVM_VERSION))));
}

static void take_loss(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    capture_add_problem(reading->capture, "data_loss", 1, NULL_INT,
                        "the JVM dropped %" PRIu64 " bytes of events; give JFR a larger memorysize",
                        field_of(event, SLOT_AMOUNT).number);
}

struct destination {
    const char *name;
    void (*take)(struct jfr_reading *reading, const struct java_event *event, int detail);
    int detail;
};

/*
 * The JDK's other events are only counted. Many of them hold environment variables, system
 * properties or command lines, which must reach no table.
 */
static const struct destination destinations[] = {
    {"jdk.JavaMonitorEnter", take_wait, FOR_MONITOR},
    {"jdk.JavaMonitorWait", take_wait, FOR_NOTIFY},
    {"jdk.ThreadPark", take_wait, FOR_UNPARK},
    {"jdk.ThreadSleep", take_wait, FOR_SLEEP},
    {"jdk.SocketRead", take_wait, FOR_SOCKET},
    {"jdk.SocketWrite", take_wait, FOR_SOCKET},
    {"jdk.FileRead", take_wait, FOR_FILE},
    {"jdk.FileWrite", take_wait, FOR_FILE},
    {"jdk.FileForce", take_wait, FOR_FILE},
    {"jdk.VirtualThreadPinned", take_pinning},
    {"jdk.ThreadStart", take_start_or_end, true},
    {"jdk.ThreadEnd", take_start_or_end, false},
    {"jdk.VirtualThreadStart", take_start_or_end, true},
    {"jdk.VirtualThreadEnd", take_start_or_end, false},
    {"jdk.ThreadDump", take_thread_dump},
    {"jdk.ExecutionSample", take_sample},
    {"jdk.CPUTimeSample", take_sample},
    {"jdk.NativeMethodSample", take_sample, THREAD_FOREIGN_CALL},
    {"profiler.WallClockSample", take_sample, THREAD_RUNNING},
    {"jdk.ObjectAllocationSample", take_allocation, SLOT_WEIGHT},
    {"jdk.ObjectAllocationInNewTLAB", take_allocation, SLOT_TLAB_SIZE},
    {"jdk.ObjectAllocationOutsideTLAB", take_allocation, SLOT_ALLOCATION_SIZE},
    {"jdk.GCPhasePause", take_pause},
    {"jdk.GarbageCollection", take_collection},
    {"jdk.GCHeapSummary", take_heap},
    {"jdk.CPULoad", take_load},
    {"jdk.JVMInformation", take_jvm},
    {"jdk.ActiveSetting", take_setting},
    {"jdk.DataLoss", take_loss},
    {"jdk.SafepointBegin", take_with_fields},
    {"jdk.SafepointEnd", take_with_fields},
    {"jdk.ExecuteVMOperation", take_with_fields},
    {"jdk.ZAllocationStall", take_with_fields},
    {"jdk.SystemGC", take_with_fields},
    {"profiler.Span", take_with_fields, true},
};

static struct destination destination_of(const struct jfr_type *type)
{
    for (size_t i = 0; i < COUNT_OF(destinations); i++) {
        if (text_equal(type->name, destinations[i].name))
            return destinations[i];
    }
    bool is_recorders =
        text_starts_with(type->name, "jdk.") || text_starts_with(type->name, "profiler.");
    return (struct destination){type->name, is_recorders ? NULL : take_with_fields, true};
}

bool is_threshold_reported(const struct jfr_type *type)
{
    struct destination destination = destination_of(type);
    return destination.take == take_wait || destination.take == take_pinning;
}

/* Returns false if the event does not decode, or if its times make no sense. */
static bool decode(struct jfr_reading *reading, struct cursor fields, struct java_event *event)
{
    event->fields = fields;
    jfr_take_record(&fields, event->type, &event->record);
    uint64_t since = field_of(event, SLOT_START).number - (uint64_t)reading->header.ticks;
    int64_t dur_ns = ticks_to_ns(&reading->header, (int64_t)field_of(event, SLOT_DURATION).number);
    event->start_ns = reading->chunk_start_ns + ticks_to_ns(&reading->header, (int64_t)since);
    event->end_ns = event->start_ns + MAX(dur_ns, 0);
    return !fields.fault && event->end_ns >= 0 && event->end_ns < LATEST_TIME / 2;
}

/* async-profiler gives its CPU samples the state STATE_DEFAULT. */
static bool has_default_state(struct jfr_reading *reading, struct jfr_type *type)
{
    bool found = false;
    struct jfr_field field = {.type = type};
    VEC_EACH (state, type->constants)
        found |= text_equal(text_of_value(reading, (struct jfr_value){&field, state->at}),
                            "STATE_DEFAULT");
    return found;
}

void read_events(struct jfr_reading *reading)
{
    struct jfr_chunk *chunk = &reading->chunk;
    VEC(struct route {
        struct destination to;
        str_id name;
    }) routes = {0};
    reading->tells_states_apart = false;
    VEC_EACH (type, chunk->types) {
        VEC_PUSH(routes, destination_of(type));
        if (text_equal(type->name, "jdk.types.ThreadState"))
            reading->tells_states_apart = has_default_state(reading, type);
    }
    struct java_event event;
    for (struct cursor records = cursor_over(chunk->records); records.at < records.end;) {
        struct cursor record = jfr_next_record(&records);
        uint64_t id = jfr_integer(&record);
        struct jfr_type *type = id > JFR_CHECKPOINT ? jfr_type_of(chunk, id) : NULL;
        chunk->malformed += id > JFR_CHECKPOINT && !(type && type->is_event);
        if (!type || !type->is_event)
            continue;
        struct route *route = &routes.items[type - chunk->types.items];
        if (type->events++ == 0)
            route->name = strings_add(reading->capture->strings, type->name);
        event.type = type;
        event.name = route->name;
        if (route->to.take && decode(reading, record, &event)) {
            capture_note_time(reading->capture, event.end_ns);
            route->to.take(reading, &event, route->to.detail);
        } else {
            chunk->malformed += route->to.take != NULL;
        }
    }
    VEC_EACH (type, chunk->types)
        reader_count_events(reading->capture, routes.items[type - chunk->types.items].name,
                            type->events);
    VEC_RELEASE(routes);
}

void finish_events(struct jfr_reading *reading)
{
    struct capture *capture = reading->capture;
    if (capture->heap_events.count == 0)
        VEC_ABSORB(capture->heap_events, reading->buffer_allocations);
    if (capture->gc_pauses.count == 0)
        VEC_ABSORB(capture->gc_pauses, reading->collections);
    VEC_EACH (thread, reading->threads) {
        if (thread->last_ns == NULL_INT)
            continue;
        VEC_PUSH(capture->task_names, thread->task_id, thread->name, thread->is_internal);
        VEC_PUSH(capture->timed_waits, thread->first_ns, thread->last_ns, thread->task_id);
        if (thread->tid)
            VEC_PUSH(capture->threads, thread->tid, .name = thread->name);
    }
}

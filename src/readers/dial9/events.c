/* What dial9's events of workers, tasks and stacks mean, and the binding of schemas to meanings. */
#include "readers/dial9/reading.h"
#include "text/json.h"
#include "text/text.h"

/* The slots of each group of events, in the order that `meanings` names their fields. */
enum { MARK_WORKER, MARK_QUEUE };
enum { POLL_TASK = MARK_QUEUE + 1, POLL_SPAWN_LOC, POLL_DELAY };
enum { PARK_CPU_TIME = MARK_QUEUE + 1, PARK_TID, PARK_SCHED_WAIT };
enum { WAKE_WOKEN, WAKE_WAKER, WAKE_WORKER };
enum { TASK_ID, TASK_SPAWN_LOC };
enum { SAMPLE_CHAIN, SAMPLE_TID, SAMPLE_WORKER, SAMPLE_SOURCE, SAMPLE_THREAD_NAME };
enum { DUMP_TASK, DUMP_CHAIN };
enum { SYMBOL_ADDRESS, SYMBOL_NAME, SYMBOL_DEPTH, SYMBOL_FILE, SYMBOL_LINE };

/* A batch comes from one thread, so an event nearly always has the previous event's lane. */
static inline struct lane *lane_of(struct dial9_reading *reading, struct bound_event event)
{
    int32_t worker = possible_worker(slot_integer(event, MARK_WORKER));
    if (!reading->lane || reading->lane->recorded_id != worker) {
        reading->is_in_poll = false;
        reading->lane = capture_lane(reading->capture, worker);
        lane_note_losses(reading->lane, (uint32_t)reading->capture->losses.count);
    }
    return reading->lane;
}

static inline struct mark *add_mark(struct dial9_reading *reading, struct bound_event event,
                                    enum mark_kind kind)
{
    struct lane *lane = lane_of(reading, event);
    VEC_PUSH(lane->marks, .ts_ns = event.wire->ts_ns, .kind = (uint8_t)kind, .piece = lane->piece);
    reading->is_in_poll = kind == MARK_POLL_START;
    return VEC_LAST(lane->marks);
}

static void handle_poll_start(struct dial9_reading *reading, struct bound_event event)
{
    struct mark *mark = add_mark(reading, event, MARK_POLL_START);
    int64_t queue = slot_amount(event, MARK_QUEUE);
    mark->local_queue = (int16_t)(queue == NULL_INT ? NULL_SMALL : MIN(queue, INT16_MAX));
    mark->task_id = slot_task(event, POLL_TASK);
    mark->spawn_loc = slot_string(event, POLL_SPAWN_LOC);
    mark->delay_ns = slot_amount(event, POLL_DELAY);
    if (queue != NULL_INT)
        capture_note_feature(reading->capture, FEATURE_LOCAL_QUEUE);
    if (mark->delay_ns != NULL_INT)
        capture_note_feature(reading->capture, FEATURE_RUNTIME_DELAYS);
}

static void handle_poll_end(struct dial9_reading *reading, struct bound_event event)
{
    struct lane *lane = lane_of(reading, event);
    if (reading->is_in_poll)
        lane_end_last_poll(lane, event.wire->ts_ns);
    else
        add_mark(reading, event, MARK_POLL_END);
    reading->is_in_poll = false;
}

static void add_park_mark(struct dial9_reading *reading, struct bound_event event,
                          enum mark_kind kind)
{
    struct mark *mark = add_mark(reading, event, kind);
    mark->cpu_time_ns = slot_amount(event, PARK_CPU_TIME);
    mark->tid = slot_tid(event, PARK_TID);
    mark->sched_wait_ns = slot_amount(event, PARK_SCHED_WAIT);
    /* Off Linux, the recorder writes 0 for the CPU time. */
    if (mark->cpu_time_ns > 0)
        capture_note_feature(reading->capture, FEATURE_CPU_TIME);
}

static void handle_park(struct dial9_reading *reading, struct bound_event event)
{
    add_park_mark(reading, event, MARK_PARK);
}

static void handle_unpark(struct dial9_reading *reading, struct bound_event event)
{
    add_park_mark(reading, event, MARK_UNPARK);
}

static void handle_wake(struct dial9_reading *reading, struct bound_event event)
{
    LOG_PUSH(reading->capture->wakes, struct wake, event.wire->ts_ns,
             .task_id = slot_task(event, WAKE_WOKEN), .waker_task_id = slot_task(event, WAKE_WAKER),
             .waker_worker_id = real_worker(slot_integer(event, WAKE_WORKER)));
}

static void handle_spawn(struct dial9_reading *reading, struct bound_event event)
{
    /* A batch comes from one thread, so the batch's open poll made the spawn. */
    int32_t worker = reading->is_in_poll ? reading->lane->recorded_id : NULL_SMALL;
    VEC_PUSH(reading->capture->task_events, .ts_ns = event.wire->ts_ns, .is_spawn = true,
             .spawner = worker < UINT16_MAX ? (uint16_t)(worker + 1) : 0,
             .task_id = slot_task(event, TASK_ID), .spawn_loc = slot_string(event, TASK_SPAWN_LOC));
}

static void handle_terminate(struct dial9_reading *reading, struct bound_event event)
{
    VEC_PUSH(reading->capture->task_events, .ts_ns = event.wire->ts_ns,
             .task_id = slot_task(event, TASK_ID));
}

static enum source sample_source(int64_t recorded)
{
    if (recorded == 0 || recorded == NULL_INT)
        return SOURCE_CPU;
    return recorded == 1 ? SOURCE_SCHED : SOURCE_OTHER;
}

static void handle_sample(struct dial9_reading *reading, struct bound_event event)
{
    VEC_PUSH(reading->capture->samples, .ts_ns = event.wire->ts_ns, .task_id = NULL_INT,
             .weight = 1, .event = event.binding->name, .tid = slot_tid(event, SAMPLE_TID),
             .chain_id = slot_chain(event, SAMPLE_CHAIN),
             .worker_id = real_worker(slot_integer(event, SAMPLE_WORKER)),
             .thread_name = slot_name(event, SAMPLE_THREAD_NAME),
             .source = (label)sample_source(slot_integer(event, SAMPLE_SOURCE)));
}

static void handle_task_dump(struct dial9_reading *reading, struct bound_event event)
{
    VEC_PUSH(reading->capture->samples, .ts_ns = event.wire->ts_ns,
             .task_id = slot_task(event, DUMP_TASK), .weight = 1, .event = event.binding->name,
             .chain_id = slot_chain(event, DUMP_CHAIN), .worker_id = NULL_SMALL,
             .source = SOURCE_TASK_DUMP);
}

static int32_t slot_small(struct bound_event event, int slot)
{
    return (int32_t)MIN(MAX(slot_integer(event, slot), 0), INT32_MAX);
}

static bool is_placeholder(const char *name)
{
    return text_starts_with(name, "[symbolize-failed]") || text_starts_with(name, "[kernel] 0x");
}

static void handle_symbol(struct dial9_reading *reading, struct bound_event event)
{
    struct symbol symbol = {
        .address = (uint64_t)slot_integer(event, SYMBOL_ADDRESS),
        .name = slot_name(event, SYMBOL_NAME),
        .file = slot_name(event, SYMBOL_FILE),
        .line = slot_small(event, SYMBOL_LINE),
        .inline_depth = slot_small(event, SYMBOL_DEPTH),
    };
    symbol.key = symbol.address;
    const char *name = strings_get(reading->recording->strings, symbol.name);
    if (name && is_placeholder(name)) {
        /* A placeholder's "source file" is the executable. */
        symbol.module = symbol.file;
        symbol.name = symbol.file = 0;
    } else if (text_equal(name, "__per_cpu_end") && symbol.address < FIRST_KERNEL_ADDRESS) {
        /* The kernel's symbol table gives this name to any junk address below its own. */
        symbol.name = 0;
    }
    VEC_ADD(reading->capture->symbols, symbol);
}

static void handle_clock_sync(struct dial9_reading *reading, struct bound_event event)
{
    int64_t realtime_ns = slot_amount(event, 0);
    int64_t *offset = &reading->capture->process.wall_offset_ns;
    /* Keep the first clock sync. In a concatenated file, a later one may belong to the next run. */
    if (*offset == NULL_INT && realtime_ns != NULL_INT && event.wire->ts_ns != NULL_INT)
        *offset = realtime_ns - event.wire->ts_ns;
}

void handle_other(struct dial9_reading *reading, struct bound_event event)
{
    const struct schema *schema = event.wire->schema;
    struct buf *json = &reading->scratch;
    buf_truncate(json, 0);
    buf_add_char(json, '{');
    for (size_t i = 0; i < schema->fields.count; i++) {
        json_add_key(json, schema->fields.items[i].name);
        value_add_json(json, event.wire->pools, &event.wire->values[i]);
    }
    buf_add_char(json, '}');
    VEC_PUSH(reading->capture->events, .name = schema->name, .ts_ns = event.wire->ts_ns,
             .fields = strings_add_text(reading->capture->strings, json->data, json->length));
}

/* clang-format off */
static const struct meaning meanings[] = {
    {"PollStartEvent", handle_poll_start,
     .slots = {"worker_id", "local_queue", "task_id", "spawn_loc", "scheduling_delay_ns"}},
    {"PollEndEvent", handle_poll_end, .slots = {"worker_id"}},
    {"WorkerParkEvent", handle_park, .slots = {"worker_id", "local_queue", "cpu_time_ns", "tid"}},
    {"WorkerUnparkEvent", handle_unpark,
     .slots = {"worker_id", "local_queue", "cpu_time_ns", "tid", "sched_wait_ns"}},
    {"WakeEventEvent", handle_wake, .slots = {"woken_task_id", "waker_task_id", "target_worker"}},
    {"TaskSpawnEvent", handle_spawn, .slots = {"task_id", "spawn_loc"}},
    {"TaskTerminateEvent", handle_terminate, .slots = {"task_id"}},
    {"CpuSampleEvent", handle_sample,
     .slots = {"callchain", "tid", "worker_id", "source", "thread_name"}},
    {"TaskDumpEvent", handle_task_dump, .slots = {"task_id", "callchain"}},
    {"SymbolTableEntry", handle_symbol, .describes_trace = true,
     .slots = {"addr", "symbol_name", "inline_depth", "source_file", "source_line"}},
    {"SegmentMetadataEvent", handle_metadata, .slots = {"entries"}, .describes_trace = true},
    {"ClockSyncEvent", handle_clock_sync, .slots = {"realtime_ns"}, .describes_trace = true},
    {0},
};
/* clang-format on */

static const struct meaning *find_meaning(const struct meaning *meaning, const char *name,
                                          const struct schema *schema)
{
    for (; meaning->name; meaning++) {
        if (text_equal(meaning->name, name) && (schema->timed || meaning->describes_trace))
            return meaning;
    }
    return NULL;
}

static uint16_t find_field(const struct schema *schema, const char *name)
{
    size_t index = 0;
    while (index < schema->fields.count && !text_equal(schema->fields.items[index].name, name))
        index++;
    return (uint16_t)index;
}

void binding_fill(struct binding *binding, const struct meaning *meaning,
                  const struct schema *schema)
{
    binding->meaning = meaning;
    for (int slot = 0; slot < MAX_SLOTS; slot++)
        binding->fields[slot] = find_field(schema, meaning->slots[slot]);
}

void binding_init(struct binding *binding, const struct dial9_reading *reading,
                  const struct schema *schema)
{
    static const struct meaning other = {.handle = handle_other};
    const char *name = strings_get(reading->recording->strings, schema->name);
    const struct meaning *meaning = find_meaning(meanings, name, schema);
    if (!meaning)
        meaning = find_meaning(resource_meanings, name, schema);
    binding->name = schema->name;
    if (meaning || !schema->timed || !bind_span(binding, reading, schema))
        binding_fill(binding, meaning ? meaning : &other, schema);
}

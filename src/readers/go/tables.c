/*
 * Reads the batches of a generation that belong to no thread: the clock, strings, stacks and CPU
 * samples. The first byte of a batch gives its kind. In a cut file, a batch may end anywhere.
 */
#include "readers/go/reading.h"
#include "text/text.h"
#include "text/units.h"

/* Go's tick, except on Windows. Before Go 1.25, a generation states its tick only as it ends. */
#define USUAL_NS_PER_TICK 64

/* The trace does not say, but runtime/pprof always asks for 100 Hz. */
#define CPU_PERIOD_NS (10 * MILLISECOND)

typedef void entry_reader(struct go_reading *reading, struct cursor *entry);

int64_t time_of(const struct go_reading *reading, uint64_t ticks)
{
    double ts_ns = (double)ticks * reading->ns_per_tick;
    return ts_ns < (double)LATEST_TIME ? (int64_t)ts_ns : NULL_INT;
}

struct go_stack find_stack(const struct go_reading *reading, uint64_t id)
{
    uint32_t number = map_get(&reading->generation.stack_numbers, id);
    return number ? reading->generation.stacks.items[number - 1] : (struct go_stack){0};
}

static void take_frequency(struct go_reading *reading, struct cursor *entry)
{
    uint64_t ticks_a_second = cursor_leb128(entry);
    if (ticks_a_second == 0)
        cursor_fail(entry, CURSOR_INVALID);
    if (entry->fault)
        return;
    reading->ns_per_tick = (double)SECOND / (double)ticks_a_second;
    reading->generation.has_frequency = true;
}

static void take_wall_clock(struct go_reading *reading, struct cursor *entry, uint64_t base_ticks)
{
    int64_t ts_ns = time_of(reading, base_ticks + cursor_leb128(entry));
    cursor_leb128(entry); /* the monotonic clock */
    uint64_t seconds = cursor_leb128(entry);
    uint64_t nanoseconds = cursor_leb128(entry);
    if (!entry->fault && ts_ns != NULL_INT && seconds < LATEST_TIME / SECOND &&
        nanoseconds < SECOND && !reading->has_events)
        reading->capture->process.wall_offset_ns =
            (int64_t)seconds * SECOND + (int64_t)nanoseconds - ts_ns;
}

static void read_clocks(struct go_reading *reading, const struct batch *batch)
{
    struct cursor entries = batch_contents(&reading->generation, batch);
    while (entries.at < entries.end) {
        uint64_t tag = cursor_uint(&entries, 1);
        if (tag == TAG_FREQUENCY)
            take_frequency(reading, &entries);
        else if (tag == TAG_CLOCKS)
            take_wall_clock(reading, &entries, batch->ticks);
        else if (tag != TAG_SYNC)
            return;
    }
}

static void take_string(struct go_reading *reading, struct cursor *entry)
{
    uint64_t id = cursor_leb128(entry);
    struct bytes text = cursor_take(entry, cursor_leb128(entry));
    reading->generation.has_strings = true;
    if (!entry->fault && text.length > 0)
        map_put(&reading->generation.strings, id,
                strings_add_text(reading->capture->strings, (const char *)text.data, text.length));
}

static struct symbol take_frame(struct go_reading *reading, struct cursor *entry)
{
    struct symbol frame = {.address = cursor_leb128(entry)};
    frame.name = string_of(reading, cursor_leb128(entry));
    frame.file = string_of(reading, cursor_leb128(entry));
    frame.line = (int32_t)(cursor_leb128(entry) & INT32_MAX);
    return frame;
}

/* These functions have one `go` statement for all callers, so it cannot tell goroutines apart. */
static bool spawns_for_caller(const char *function)
{
    return text_equal(function, "sync.(*WaitGroup).Go") ||
           text_starts_with(function, "golang.org/x/sync/errgroup.");
}

/* Frames come leaf first. */
static void describe_stack(struct go_reading *reading, struct go_stack *stack,
                           const struct symbol *frame)
{
    struct strings *strings = reading->capture->strings;
    const char *function = strings_get(strings, frame->name);
    stack->runs_timer |=
        text_equal(function, "time.sendTime") || text_starts_with(function, "runtime.(*timer");
    stack->is_in_poller |= text_starts_with(function, "internal/poll.");
    bool is_runtimes =
        text_starts_with(function, "runtime.") || text_starts_with(function, "internal/runtime/");
    stack->is_runtimes &= is_runtimes;
    if (!is_runtimes || (stack->is_runtimes && !text_equal(function, "runtime.goexit")))
        stack->entry = frame->name;
    if (stack->spawn_loc || !frame->file || spawns_for_caller(function))
        return;
    buf_truncate(&reading->scratch, 0);
    buf_printf(&reading->scratch, "%s:%d", strings_get(strings, frame->file), frame->line);
    stack->spawn_loc = strings_add(strings, reading->scratch.data);
}

static void take_stack(struct go_reading *reading, struct cursor *entry)
{
    struct generation *generation = &reading->generation;
    uint64_t id = cursor_leb128(entry);
    uint64_t depth = cursor_leb128(entry);
    if (depth > MOST_FRAMES)
        cursor_fail(entry, CURSOR_INVALID);
    struct go_stack stack = {.is_runtimes = true};
    uint64_t keys[MOST_FRAMES];
    size_t named = 0;
    str_id language = strings_add(reading->capture->strings, "go");
    for (size_t i = 0; i < depth && !entry->fault; i++) {
        struct symbol frame = take_frame(reading, entry);
        if (!frame.name || entry->fault)
            continue;
        frame.language = language;
        describe_stack(reading, &stack, &frame);
        keys[named++] = capture_frame_key(reading->capture, frame);
    }
    if (named == 0 || named < depth) /* a cut removed some of its frames or strings */
        return;
    if (depth == MOST_FRAMES)
        stack.entry = 0;
    stack.chain_id = recording_add_chain(reading->recording, keys, named);
    VEC_ADD(generation->stacks, stack);
    map_put(&generation->stack_numbers, id, (uint32_t)generation->stacks.count);
}

static void take_sample(struct go_reading *reading, struct cursor *entry)
{
    struct capture *capture = reading->capture;
    int64_t ts_ns = time_of(reading, cursor_leb128(entry));
    uint64_t thread_id = cursor_leb128(entry);
    uint64_t proc_id = cursor_leb128(entry);
    uint64_t goroutine_id = cursor_leb128(entry);
    struct go_stack stack = find_stack(reading, cursor_leb128(entry));
    if (entry->fault || ts_ns == NULL_INT)
        return;
    reading->event_counts[TAG_SAMPLE]++;
    capture_note_time(capture, ts_ns);
    capture->process.cpu_period_ns = CPU_PERIOD_NS;
    /* If several tasks had this id, the run that contains the sample identifies the task. */
    bool names_task =
        goroutine_id - 1 < MOST_GOROUTINES && !map_get(&reading->ended_callbacks, goroutine_id);
    VEC_PUSH(capture->samples, ts_ns, .weight = 1, .chain_id = stack.chain_id,
             .task_id = names_task ? (int64_t)goroutine_id : NULL_INT,
             .tid = thread_id <= INT32_MAX ? (uint32_t)thread_id : 0,
             .worker_id = worker_of(reading, proc_id + 1), .source = SOURCE_CPU);
}

static void read_entries(struct go_reading *reading, enum tag batch_tag, enum tag entry_tag,
                         entry_reader *take)
{
    VEC_EACH (batch, reading->generation.batches) {
        struct cursor entries = batch_contents(&reading->generation, batch);
        if (cursor_uint(&entries, 1) != batch_tag)
            continue;
        while (entries.at < entries.end) {
            if (cursor_uint(&entries, 1) == entry_tag)
                take(reading, &entries);
            else
                cursor_fail(&entries, CURSOR_INVALID);
        }
        reading->malformed += entries.fault == CURSOR_INVALID;
    }
}

void read_tables(struct go_reading *reading)
{
    VEC_EACH (batch, reading->generation.batches)
        read_clocks(reading, batch);
    if (reading->ns_per_tick == 0 && reading->generation.batches.count > 0) {
        reading->ns_per_tick = USUAL_NS_PER_TICK;
        capture_add_problem(reading->capture, "unresolved", 1, NULL_INT,
                            "the trace ends before it gives its clock's rate; times assume the "
                            "usual one, and are wrong if it was recorded on Windows");
    }
    read_entries(reading, TAG_STRINGS, TAG_STRING, take_string);
    read_entries(reading, TAG_STACKS, TAG_STACK, take_stack);
}

void read_samples(struct go_reading *reading)
{
    read_entries(reading, TAG_SAMPLES, TAG_SAMPLE, take_sample);
}

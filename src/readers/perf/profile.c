#include "readers/perf/profile.h"

#include "readers/perf/linked.h"
#include "readers/perf/words.h"
#include "symbols/elf.h"
#include "symbols/perf_map.h"
#include "text/text.h"

#include <inttypes.h>

/* Far above any real period, and low enough for sums. */
#define LARGEST_WEIGHT (INT64_C(1) << 42)

/* Addresses from here up are marks in a call chain, such as where unwinding gave up. */
#define FIRST_MARKER (UINT64_MAX - 4094)

#define RECORD_CPU "record with perf record -g -e cpu-clock"
#define FIND_SYMBOLS "run perf script where the unstripped binaries are, or with --symfs"

static const struct format perf_format = {
    .name = "perf script",
    .remedies = {[FEATURE_CPU_SAMPLES] = RECORD_CPU, [FEATURE_SYMBOLS] = FIND_SYMBOLS},
};

/* A file that says when each thread was on a CPU. */
static const struct format threads_format = {
    .name = "perf script",
    .traits = {.runtime_kind = "threads",
               .preemptive = true,
               .parks_inferred = true,
               .shares_workers = true},
    .remedies =
        {
            [FEATURE_CPU_SAMPLES] = "add -e cpu-clock to perf record",
            [FEATURE_SCHED_SAMPLES] = "add -g -e sched:sched_switch to perf record",
            [FEATURE_WAKES] = "add -e sched:sched_waking to perf record",
            [FEATURE_TASKS] = "add --show-task-events to perf script",
            [FEATURE_SYMBOLS] = FIND_SYMBOLS,
        },
};

static str_id add_text(struct profile *profile, struct bytes text)
{
    return text.length > 0
               ? strings_add_text(profile->recording->strings, (const char *)text.data, text.length)
               : 0;
}

/* Events. */

/* Whether `name` is a part of an event such as cycles:u, cpu_core/cycles/P or cs/period=1/. */
static bool names_any(const char *event, const char *const *names)
{
    for (const char *at = event; at && *at; at += *at != '\0') {
        size_t length = strcspn(at, ":/,");
        for (const char *const *name = names; *name; name++) {
            if (is_word((struct bytes){(const uint8_t *)at, length}, *name))
                return true;
        }
        at += length;
    }
    return false;
}

static const char *const clocks[] = {"cpu-clock", "task-clock", NULL};
static const char *const cycles[] = {"cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", NULL};
static const char *const switches[] = {"sched_switch", "context-switches", "cs", NULL};

/* An event that is not named is taken to be perf's default, which measures CPU time. */
static label source_of(struct profile *profile, str_id event)
{
    if (!map_get(&profile->sources, event)) {
        const char *name = strings_get(profile->recording->strings, event);
        enum source source = names_any(name, switches) ? SOURCE_SCHED : SOURCE_OTHER;
        if (!name || names_any(name, clocks) || names_any(name, cycles))
            source = SOURCE_CPU;
        map_put(&profile->sources, event, source);
    }
    return (label)map_get(&profile->sources, event);
}

/* Frames. */

static bool is_perf_map(struct bytes module)
{
    struct bytes directory, name;
    return drop_suffix(&module, ".map") && split_at_last(module, '/', &directory, &name) &&
           drop_prefix(&name, "perf-");
}

static struct sample_frame make_frame(struct profile *profile, struct frame_line line)
{
    struct strings *strings = profile->recording->strings;
    struct symbol symbol = {.name = add_text(profile, line.symbol)};
    const char *name = strings_get(strings, symbol.name);
    if (name && is_python_entry(name))
        symbol = perf_map_symbol(strings, name);
    else if (name)
        symbol.name = symbol_name_add(strings, name);
    symbol.address = line.address;
    symbol.module = add_text(profile, line.module);
    if (is_perf_map(line.module))
        symbol.flags = strings_add(strings, "jit");
    return (struct sample_frame){symbol, line.is_inlined};
}

/* A line of Java may hold several frames. */
static void remember_frames(struct profile *profile, struct frame_line line)
{
    struct frame_range range = {.start = profile->parsed_frames.count};
    struct frame_line inlined = line;
    inlined.is_inlined = true;
    while (take_inlined_method(&line.symbol, &inlined.symbol))
        VEC_ADD(profile->parsed_frames, make_frame(profile, inlined));
    VEC_ADD(profile->parsed_frames, make_frame(profile, line));
    range.end = profile->parsed_frames.count;
    VEC_ADD(profile->parsed_lines, range);
}

bool profile_add_frame(struct profile *profile, struct bytes line)
{
    if (!profile->is_open)
        return false;
    uint32_t number = interner_find(&profile->frame_lines, line.data, line.length);
    if (!number) {
        struct frame_line parsed;
        if (!parse_frame_line(line, &parsed))
            return false;
        remember_frames(profile, parsed);
        number = interner_add(&profile->frame_lines, line.data, line.length);
    }
    if (profile->frame_is_from_header) /* If a chain follows, the header held a data address. */
        profile->frames.count = 0;
    profile->frame_is_from_header = false;
    struct frame_range range = profile->parsed_lines.items[number - 1];
    for (size_t i = range.start; i < range.end; i++)
        VEC_ADD(profile->frames, profile->parsed_frames.items[i]);
    return true;
}

bool profile_add_source(struct profile *profile, struct bytes line)
{
    struct source_line source;
    if (!profile->is_open || profile->frames.count == 0 || !parse_source_line(line, &source))
        return false;
    struct sample_frame *frame = VEC_LAST(profile->frames);
    frame->is_inlined |= source.is_inlined;
    if (source.file.length > 0) {
        frame->symbol.file = add_text(profile, source.file);
        frame->symbol.line = source.line;
    }
    return true;
}

/* Inlined frames precede their host, at its address. perf leaves out a host that has an alias. */
static void place_inlined_frames(struct profile *profile)
{
    const struct symbol *outer = NULL;
    for (size_t i = profile->frames.count; i-- > 0;) {
        struct symbol *symbol = &profile->frames.items[i].symbol;
        if (profile->frames.items[i].is_inlined && outer && outer->address == symbol->address) {
            symbol->inline_depth = outer->inline_depth + 1;
            symbol->module = outer->module;
        }
        outer = symbol;
    }
}

static uint32_t add_chain(struct profile *profile, struct capture *capture)
{
    place_inlined_frames(profile);
    profile->keys.count = 0;
    VEC_EACH (frame, profile->frames) {
        if (frame->symbol.address < FIRST_MARKER)
            VEC_ADD(profile->keys, capture_frame_key(capture, frame->symbol));
    }
    return recording_add_chain(profile->recording, profile->keys.items, profile->keys.count);
}

/* Samples. */

/* Counts from 1. Samples that give no pid share a capture. */
static uint32_t capture_number(struct profile *profile, int64_t pid)
{
    if (!map_get(&profile->capture_numbers, (uint64_t)pid)) {
        VEC_ADD(profile->captures,
                recording_add_capture(profile->recording, &perf_format, profile->path));
        (*VEC_LAST(profile->captures))->process.pid = pid;
        map_put(&profile->capture_numbers, (uint64_t)pid, (uint32_t)profile->captures.count);
    }
    return map_get(&profile->capture_numbers, (uint64_t)pid);
}

static void count_event(struct profile *profile, uint32_t number, str_id event)
{
    struct capture *capture = profile->captures.items[number - 1];
    uint64_t key = map_pair(number, event);
    size_t index = map_index(&profile->type_numbers, key, capture->event_types.count);
    if (index == capture->event_types.count)
        VEC_PUSH(capture->event_types,
                 .name = event ? event : strings_add(capture->strings, "sample"));
    capture->event_types.items[index].count++;
    capture->inputs.items[0].events++;
}

static uint8_t context_of_wake(const struct profile *profile)
{
    enum wake_context context = WAKE_DIRECT;
    VEC_EACH (frame, profile->frames) {
        if (frame->symbol.address <= INT64_MAX)
            continue;
        enum wake_context own =
            wake_context_of(strings_get(profile->recording->strings, frame->symbol.name));
        context = MAX(context, own);
    }
    return (uint8_t)context;
}

/* Adds the scheduler event of the sample that was just added to capture `number`. */
static void schedule_sample(struct profile *profile, uint32_t number)
{
    struct sched_event event = profile->event;
    event.process = number;
    event.sample = (uint32_t)profile->captures.items[number - 1]->samples.count;
    event.name = profile->sample.thread_name;
    if (event.kind == SCHED_WAKING || event.kind == SCHED_WAKEUP)
        event.context = context_of_wake(profile);
    if (event.kind != SCHED_NONE)
        VEC_ADD(profile->schedule, event);
}

/* Only a switch creates a process, since perf writes other records for unwatched processes too. */
static void schedule_record(struct profile *profile, const struct header *header)
{
    struct sched_event event = profile->event;
    event.name = add_text(profile, header->comm);
    profile->shows_tasks |= is_word(header->record, "COMM");
    if (event.kind == SCHED_IN && event.tid)
        capture_number(profile, header->pid);
    if (event.kind != SCHED_LOST)
        event.process = map_get(&profile->capture_numbers, (uint64_t)header->pid);
    if (event.kind != SCHED_NONE)
        VEC_ADD(profile->schedule, event);
}

void profile_end_sample(struct profile *profile)
{
    if (!profile->is_open)
        return;
    profile->is_open = false;
    if (profile->is_repeat)
        return;
    uint32_t number = capture_number(profile, profile->pid);
    struct capture *capture = profile->captures.items[number - 1];
    profile->sample.chain_id = add_chain(profile, capture);
    VEC_ADD(capture->samples, profile->sample);
    if (profile->sample.ts_ns != NULL_INT)
        capture_note_time(capture, profile->sample.ts_ns);
    profile->last_ns = MAX(profile->last_ns, profile->sample.ts_ns);
    count_event(profile, number, profile->sample.event);
    schedule_sample(profile, number);
}

void profile_start_sample(struct profile *profile, const struct header *header)
{
    profile_end_sample(profile);
    profile->is_repeat = header->is_repeat;
    if (header->is_repeat && !header->is_sample)
        return;
    profile->lost += MIN(header->lost, INT32_MAX);
    profile->event = parse_sched_event(header);
    if (!header->is_sample) {
        schedule_record(profile, header);
        return;
    }
    str_id event = add_text(profile, header->event);
    profile->is_open = true;
    profile->pid = header->pid;
    profile->sample = (struct raw_sample){
        .ts_ns = header->ts_ns,
        .task_id = NULL_INT,
        .weight = MIN(MAX(header->period, 1), LARGEST_WEIGHT),
        .tid = (uint32_t)MAX(header->tid, 0),
        .worker_id = NULL_SMALL,
        .thread_name = add_text(profile, thread_name_in(header, &profile->event)),
        .event = event,
        .source = source_of(profile, event),
    };
    profile->frames.count = 0;
    profile->frame_is_from_header = false;
    if (header->frame.length > 0)
        profile->frame_is_from_header = profile_add_frame(profile, header->frame);
}

/* A listener's holder that hangs has no other events, so this may be the first sign of it. */
bool profile_add_backlog(struct profile *profile, struct bytes text)
{
    int64_t pid, ts_ns, waiting;
    if (!parse_decimal(take_first_word(&text), &pid) ||
        !parse_decimal(take_first_word(&text), &ts_ns) || ts_ns >= LATEST_TIME ||
        !parse_decimal(take_first_word(&text), &waiting) || waiting > INT32_MAX ||
        profile->captures.count == 0)
        return false;
    uint32_t number = capture_number(profile, pid);
    struct capture *capture = profile->captures.items[number - 1];
    VEC_PUSH(capture->counters, .name = strings_add(capture->strings, "accept_queue"),
             .scope = add_text(profile, trimmed(text)), .ts_ns = ts_ns, .value = waiting);
    capture_note_feature(capture, FEATURE_ACCEPT_QUEUES);
    return true;
}

/* Processes. */

/* Returns the main thread's latest name, or else the thread name that all the samples share. */
static str_id process_name(const struct capture *capture)
{
    str_id of_main = 0, of_all = capture->samples.count ? capture->samples.items[0].thread_name : 0;
    VEC_EACH (task, capture->task_names) {
        if (task->task_id == capture->process.pid)
            of_main = task->name;
    }
    VEC_EACH (sample, capture->samples) {
        if (sample->tid == capture->process.pid)
            of_main = sample->thread_name;
        if (sample->thread_name != of_all)
            of_all = 0;
    }
    return of_main ? of_main : of_all;
}

/* Known only if all the CPU samples are of one clock, with one period. */
static int64_t cpu_period_ns(const struct capture *capture)
{
    const struct raw_sample *first = NULL;
    VEC_EACH (sample, capture->samples) {
        if (sample->source != SOURCE_CPU)
            continue;
        first = first ? first : sample;
        if (sample->event != first->event || sample->weight != first->weight)
            return NULL_INT;
    }
    bool is_known = first && first->weight > 1 &&
                    names_any(strings_get(capture->strings, first->event), clocks);
    return is_known ? first->weight : NULL_INT;
}

/* The totals of --off-cpu have no time. perf writes them when the recording ends. */
static void place_untimed_samples(struct capture *capture, int64_t last_ns)
{
    VEC_EACH (sample, capture->samples) {
        if (sample->ts_ns == NULL_INT) {
            sample->ts_ns = last_ns;
            capture_note_time(capture, last_ns);
        }
    }
}

static void describe_process(struct capture *capture)
{
    capture->process.name = process_name(capture);
    capture->process.cpu_period_ns = cpu_period_ns(capture);
    VEC_EACH (sample, capture->samples)
        capture_note_feature(capture, sample->source == SOURCE_CPU ? FEATURE_CPU_SAMPLES
                                                                   : FEATURE_OTHER_SAMPLES);
    VEC_EACH (symbol, capture->symbols) {
        if (symbol->name)
            capture_note_feature(capture, FEATURE_SYMBOLS);
    }
}

/*
 * perf watched all the processes in the same way, on one clock. So a process without CPU samples
 * was idle, not unrecorded, and an offset such as --from 2s must mean the same moment in each.
 */
static void share_recording(struct capture *to, const struct capture *from)
{
    if (from->process.start_ns != NULL_INT) {
        capture_note_time(to, from->process.start_ns);
        capture_note_time(to, from->process.end_ns);
    }
    to->features |= from->features;
}

static void describe_threads(struct capture *capture, const struct sched_survey *survey,
                             bool shows_tasks)
{
    capture->format = &threads_format;
    capture_note_feature(capture, FEATURE_POLLS);
    capture_note_feature(capture, FEATURE_PARKS);
    if (survey->counts[SCHED_WAKING] > 0 || survey->counts[SCHED_WAKEUP] > 0)
        capture_note_feature(capture, FEATURE_WAKES);
    if (survey->counts[SCHED_SWITCH] > 0)
        capture_note_feature(capture, FEATURE_SCHED_SAMPLES);
    if (capture->task_events.count > 0 || shows_tasks)
        capture_note_feature(capture, FEATURE_TASKS);
}

static void note_unrecorded_runs(struct profile *profile)
{
    int64_t count = 0;
    VEC_EACH (capture, profile->captures)
        count += (int64_t)(*capture)->losses.count;
    if (count > 0)
        capture_add_problem(profile->captures.items[0], "unrecorded_runs", count, NULL_INT,
                            "threads ran where perf did not record, as on a CPU that -C leaves "
                            "out; delays and waits across those times are not measured");
}

static void add_threads(struct profile *profile)
{
    struct sched_survey survey;
    if (survey_schedule(&profile->schedule, &survey)) {
        replay_schedule(&profile->schedule, &survey, profile->captures.items,
                        profile->captures.count);
        VEC_EACH (capture, profile->captures)
            describe_threads(*capture, &survey, profile->shows_tasks);
        note_unrecorded_runs(profile);
    }
    survey_release(&survey);
    VEC_RELEASE(profile->schedule);
}

struct capture *profile_finish(struct profile *profile)
{
    add_threads(profile);
    mark_linked_libraries(profile->captures.items, profile->captures.count,
                          &profile->recording->options);
    VEC_EACH (capture, profile->captures) {
        place_untimed_samples(*capture, profile->last_ns);
        describe_process(*capture);
        share_recording(profile->captures.items[0], *capture);
    }
    VEC_EACH (capture, profile->captures)
        share_recording(*capture, profile->captures.items[0]);
    if (profile->captures.count == 0)
        capture_number(profile, NULL_INT);
    struct capture *first = profile->captures.items[0];
    if (profile->lost > 0)
        capture_add_problem(first, "lost_samples", profile->lost, NULL_INT,
                            "perf lost %" PRId64 " of the samples", profile->lost);
    VEC_RELEASE(profile->captures);
    map_release(&profile->capture_numbers);
    map_release(&profile->type_numbers);
    map_release(&profile->sources);
    interner_release(&profile->frame_lines);
    VEC_RELEASE(profile->parsed_lines);
    VEC_RELEASE(profile->parsed_frames);
    VEC_RELEASE(profile->frames);
    VEC_RELEASE(profile->keys);
    return first;
}

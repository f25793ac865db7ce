/*
 * Each process is a group of rows. They are plain tracks, not Perfetto's process and thread
 * tracks: a worker is no thread, and pids are missing from some inputs and repeat in others.
 */
#include "export/perfetto.h"

#include "base/shorten.h"
#include "base/text.h"
#include "derive/tracks.h"
#include "export/timeline.h"
#include "export/wakes.h"
#include "model/span_fields.h"
#include "model/table.h"
#include "tree/names.h"

#include <inttypes.h>

/* The order of a process's rows. Each section has room for those that it numbers. */
enum section {
    SECTION_PAUSES,
    SECTION_WORKERS,
    SECTION_OUTSIDE_WAKES,
    SECTION_THREADS,
    SECTION_SPANS,
    SECTION_EVENTS,
    SECTION_COUNTERS,
};
enum { SECTION_SIZE = 1 << 24 };

/* Perfetto drops slices past a depth that depends on its version. Deeper calls get a new row. */
enum { DEEPEST_ROW = 250 };

struct exporter {
    struct model *model;
    struct timeline_writer timeline;
    struct event_writer *events;
    struct tracks workers;
    keyed_vec wakes, segments;               /* the latter are indexes, by poll */
    struct map short_locations, stack_texts; /* strings, by string and by stack */
    struct buf text;

    /* Of the process at hand. */
    const struct process *process;
    uint32_t group;
    const char *worker_word;
};

/* Where a process's rows start. Tables are in process order, and `ids` points into the first row.
 */
static size_t first_row_of(row_id process_id, const row_id *ids, size_t count, size_t size)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ids[middle * (size / sizeof *ids)] < process_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Loops over the rows of the process at hand. */
#define EACH_OF_PROCESS(row, exporter, table)                                                      \
    EACH_WITH_ID(row, (exporter)->model->table, (exporter)->process->process_id)
#define EACH_WITH_ID(row, vec, id)                                                                 \
    VEC_EACH_FROM (row, vec,                                                                       \
                   first_row_of(id, &(vec).items->process_id, (vec).count, VEC_ITEM_SIZE(vec)))    \
        if (row->process_id != (id))                                                               \
            break;                                                                                 \
        else

static const char *text_of(const struct exporter *exporter, str_id id)
{
    return model_text(exporter->model, id);
}

/* The scratch text, emptied. */
static struct buf *fresh_text(struct exporter *exporter)
{
    buf_truncate(&exporter->text, 0);
    return &exporter->text;
}

static const char *label_text(enum table_id table, const char *column, const struct model *model,
                              label code)
{
    return code ? column_text(table_known_column(table, column), model, code) : NULL;
}

static struct timeline_row *row_named(struct exporter *exporter, enum section section,
                                      uint32_t place, const char *name)
{
    int32_t rank = (int32_t)(section * SECTION_SIZE + place % SECTION_SIZE);
    return timeline_row(&exporter->timeline,
                        (struct track_description){name ? name : "", exporter->group, rank});
}

/* A worker's or a thread's samples lie right below it. */
static struct timeline_row *worker_row(struct exporter *exporter, int32_t worker_id,
                                       const char *suffix)
{
    const char *runtime = text_of(exporter, model_runtime(exporter->model, worker_id));
    struct buf *name = fresh_text(exporter);
    buf_printf(name, "%s %d", exporter->worker_word, worker_id);
    if (runtime)
        buf_printf(name, " (%s)", runtime);
    buf_add_string(name, suffix);
    return row_named(exporter, SECTION_WORKERS, 2 * (uint32_t)worker_id + !!*suffix, name->data);
}

static struct timeline_row *thread_row(struct exporter *exporter, row_id thread_id,
                                       const char *suffix)
{
    struct buf *name = fresh_text(exporter);
    add_thread_name(name, exporter->model, thread_id);
    buf_add_string(name, suffix);
    return row_named(exporter, SECTION_THREADS, 2 * thread_id + !!*suffix, name->data);
}

/* Viewers colour by name, so polls go by what tasks of one kind share. */
static void describe_poll(struct exporter *exporter, int64_t task_id, str_id spawn_loc)
{
    struct model *model = exporter->model;
    str_id name = map_get(&exporter->short_locations, spawn_loc);
    if (!name && spawn_loc) {
        shorten_path(fresh_text(exporter), text_of(exporter, spawn_loc));
        name = model_string(model, buf_string(&exporter->text));
        map_put(&exporter->short_locations, spawn_loc, name);
    }
    const struct task *task = name ? NULL : model_task(model, task_id);
    events_name(exporter->events, "poll", text_of(exporter, task ? task->name : name));
    events_number(exporter->events, "task_id", task_id);
    events_text(exporter->events, "spawn_loc", text_of(exporter, spawn_loc));
}

/* The wake is an instant on the worker that issued it, and so inside the waker's poll. */
static void add_arrow(struct exporter *exporter, const struct poll *poll)
{
    const struct wake *wake = wake_of_poll(exporter->model, &exporter->wakes, poll);
    if (!wake)
        return;
    const struct timeline_row *row =
        model_worker(exporter->model, wake->waker_worker_id)
            ? worker_row(exporter, wake->waker_worker_id, "")
            : row_named(exporter, SECTION_OUTSIDE_WAKES, 0, "wakes from elsewhere");
    events_name(exporter->events, "wake", NULL);
    events_number(exporter->events, "task_id", wake->task_id);
    events_number(exporter->events, "waker_task_id", wake->waker_task_id);
    events_arrow_tail(exporter->events, poll->poll_id);
    events_instant(exporter->events, row->track, wake->ts_ns);
    events_arrow_head(exporter->events, poll->poll_id);
}

static void add_segments(struct exporter *exporter, struct timeline_row *row,
                         const struct poll *poll, bool poll_nests)
{
    const struct model *model = exporter->model;
    VEC_EACH_FROM (entry, exporter->segments,
                   VEC_COUNT_BELOW(exporter->segments, key, poll->poll_id)) {
        if (entry->key != poll->poll_id)
            return;
        const struct span_segment *segment = &model->span_segments.items[entry->value];
        const struct span *span = table_find(&tables[TABLE_spans], model, segment->span_id);
        if (!span)
            continue;
        events_name(exporter->events, "span_segment", text_of(exporter, span->name));
        events_number(exporter->events, "span_id", span->span_id);
        timeline_add_slice(&exporter->timeline, row, segment->start_ns, segment->dur_ns,
                           poll_nests ? DEEPEST_ROW : NO_DEPTH);
    }
}

static void add_poll(struct exporter *exporter, struct timeline_row *row, const struct poll *poll)
{
    struct event_writer *events = exporter->events;
    const struct model *model = exporter->model;
    add_arrow(exporter, poll);
    describe_poll(exporter, poll->task_id, poll->spawn_loc);
    events_number(events, "poll_id", poll->poll_id);
    events_number(events, "delay_ns", poll->delay_ns);
    events_text(events, "ready_by", label_text(TABLE_polls, "ready_by", model, poll->ready_by));
    events_text(events, "why", label_text(TABLE_polls, "why", model, poll->why));
    events_text(events, "stop_reason", text_of(exporter, poll->stop_reason));
    add_segments(exporter, row, poll,
                 timeline_add_slice(&exporter->timeline, row, poll->start_ns, poll->dur_ns, 0));
}

static void add_park(struct exporter *exporter, struct timeline_row *row, const struct park *park)
{
    events_name(exporter->events, "park",
                exporter->process->parks_inferred > 0 ? "idle" : "parked");
    events_number(exporter->events, "sched_wait_ns", park->sched_wait_ns);
    timeline_add_slice(&exporter->timeline, row, park->start_ns, park->dur_ns, 0);
}

static void add_worker(struct exporter *exporter, const struct track *track)
{
    if (track->polls.count + track->parks.count == 0)
        return;
    struct timeline_row *row = worker_row(exporter, track->worker->worker_id, "");
    size_t parks = 0;
    VEC_EACH (entry, track->polls) {
        while (parks < track->parks.count &&
               track->parks.items[parks].start_ns < (*entry)->start_ns)
            add_park(exporter, row, &track->parks.items[parks++]);
        add_poll(exporter, row, *entry);
    }
    VEC_EACH_FROM (park, track->parks, parks)
        add_park(exporter, row, park);
}

static void add_workers(struct exporter *exporter)
{
    EACH_OF_PROCESS (worker, exporter, workers)
        add_worker(exporter, &exporter->workers.all.items[worker - exporter->model->workers.items]);
    EACH_OF_PROCESS (poll, exporter, open_polls) {
        describe_poll(exporter, poll->task_id, poll->spawn_loc);
        timeline_add_slice(&exporter->timeline, worker_row(exporter, poll->worker_id, ""),
                           poll->start_ns, NULL_INT, 0);
    }
}

static void add_pause(struct exporter *exporter, const char *row_name, int64_t start_ns,
                      int64_t dur_ns)
{
    timeline_add_slice(&exporter->timeline, row_named(exporter, SECTION_PAUSES, 0, row_name),
                       start_ns, dur_ns, 0);
}

static void add_pauses(struct exporter *exporter)
{
    struct event_writer *events = exporter->events;
    EACH_OF_PROCESS (stall, exporter, stalls) {
        events_name(events, "stall", stall->certain > 0 ? "stall" : "possible stall");
        events_text(events, "runtime", text_of(exporter, stall->runtime));
        events_number(events, "lead_poll_id", stall->lead_poll_id);
        add_pause(exporter, "stalls", stall->start_ns, stall->dur_ns);
    }
    EACH_OF_PROCESS (pause, exporter, gc_pauses) {
        events_name(events, "gc", NULL);
        events_number(events, "generation", pause->generation < 0 ? NULL_INT : pause->generation);
        events_number(events, "sync_ns", pause->sync_ns);
        events_number(events, "copied_bytes", pause->copied_bytes);
        add_pause(exporter, "garbage collections", pause->start_ns, pause->dur_ns);
    }
    EACH_OF_PROCESS (gap, exporter, gaps) {
        events_name(events, "gap", NULL);
        events_number(events, "worker_id", gap->worker_id);
        add_pause(exporter, "lost events", gap->start_ns, gap->dur_ns);
    }
}

/* Spans of different tasks overlap by chance, so none is put inside another. */
static void add_spans(struct exporter *exporter)
{
    struct event_writer *events = exporter->events;
    EACH_OF_PROCESS (span, exporter, spans) {
        const char *name = text_of(exporter, span->name);
        buf_printf(fresh_text(exporter), "span %s", name ? name : "");
        struct timeline_row *row = row_named(exporter, SECTION_SPANS, 0, exporter->text.data);
        events_name(events, "span", name);
        events_number(events, "span_id", span->span_id);
        events_number(events, "parent_id", span->parent_id ? span->parent_id : NULL_INT);
        events_number(events, "task_id", span->task_id);
        events_number(events, "busy_ns", span->busy_ns);
        events_number(events, "queued_ns", span->queued_ns);
        events_unique_text(events, "fields", text_of(exporter, span->fields));
        timeline_add_slice(&exporter->timeline, row, span->start_ns, span->dur_ns, 0);
    }
}

static void name_after_frame(struct exporter *exporter, const char *category, row_id frame_id)
{
    const struct frame *frame = model_frame(exporter->model, frame_id);
    struct buf *name = fresh_text(exporter);
    if (frame)
        add_frame_name(name, exporter->model, frame);
    events_name(exporter->events, category, buf_string(name));
}

/* Its file and line, or else whatever names the place. */
static void describe_place(struct exporter *exporter, const char *key, const struct frame *frame)
{
    struct buf *place = fresh_text(exporter);
    if (frame->file)
        buf_add_string(place, text_of(exporter, frame->file));
    else
        add_frame_name(place, exporter->model, frame);
    if (frame->file && frame->line > 0)
        buf_printf(place, ":%d", frame->line);
    events_text(exporter->events, key, buf_string(place));
}

static void describe_call(struct exporter *exporter, const struct call *call)
{
    const struct frame *function = model_frame(exporter->model, call->frame_id);
    const struct frame *site = model_frame(exporter->model, call->call_site_frame_id);
    name_after_frame(exporter, "call", call->frame_id);
    events_number(exporter->events, "call_id", call->call_id);
    if (function && function->file)
        describe_place(exporter, "defined_at", function);
    if (site)
        describe_place(exporter, "call_site", site);
    events_unique_text(exporter->events, "args", text_of(exporter, call->args));
    events_unique_text(exporter->events, "result", text_of(exporter, call->result));
    events_number(exporter->events, "start_inferred", call->start_inferred > 0 ? 1 : NULL_INT);
}

static void add_calls(struct exporter *exporter)
{
    /* The callees of a call in a spare lane would otherwise seem to be another's. */
    int32_t spare_depth = INT32_MAX;
    EACH_OF_PROCESS (call, exporter, calls) {
        int32_t depth = MAX(call->depth, 0), depth_in_row = depth % DEEPEST_ROW;
        char suffix[32] = "";
        if (depth >= DEEPEST_ROW)
            snprintf(suffix, sizeof suffix, ", from depth %d", depth - depth_in_row);
        struct timeline_row *row = thread_row(exporter, call->thread_id, suffix);
        describe_call(exporter, call);
        bool is_under_spare = depth > spare_depth;
        bool nests = timeline_add_slice(&exporter->timeline, row, call->start_ns, call->dur_ns,
                                        is_under_spare ? NO_DEPTH : depth_in_row);
        if (!is_under_spare)
            spare_depth = nests ? INT32_MAX : depth;
    }
}

/* Gives every stack a text: its short names, a line each, from the leaf on. */
static void spell_stacks(struct exporter *exporter)
{
    struct model *model = exporter->model;
    struct buf name = {0}, *text = fresh_text(exporter);
    VEC_EACH (link, model->stack_frames) {
        const struct frame *frame = model_frame(model, link->frame_id);
        buf_truncate(&name, 0);
        if (frame)
            add_frame_name(&name, model, frame);
        buf_separate(text, "\n");
        shorten_symbol(text, buf_string(&name));
        if (link == VEC_LAST(model->stack_frames) || link[1].stack_id != link->stack_id) {
            map_put(&exporter->stack_texts, link->stack_id, model_string(model, buf_string(text)));
            buf_truncate(text, 0);
        }
    }
    buf_release(&name);
}

static struct timeline_row *row_of_sample(struct exporter *exporter, const struct sample *sample)
{
    if (sample->worker_id != NULL_SMALL)
        return worker_row(exporter, sample->worker_id, " samples");
    if (sample->thread_id)
        return thread_row(exporter, sample->thread_id, " samples");
    return row_named(exporter, SECTION_THREADS, 0,
                     sample->source == SOURCE_TASK_DUMP ? "task dumps" : "samples");
}

static void add_samples(struct exporter *exporter)
{
    const struct model *model = exporter->model;
    struct event_writer *events = exporter->events;
    EACH_OF_PROCESS (sample, exporter, samples) {
        const struct stack *stack = model_stack(model, sample->stack_id);
        const char *source = label_text(TABLE_samples, "source", model, sample->source);
        name_after_frame(exporter, "sample", stack ? stack->leaf_frame_id : 0);
        events_text(events, "source", source);
        events_text(events, "event", text_of(exporter, sample->event));
        events_number(events, "task_id", sample->task_id);
        events_number(events, "off_cpu_ns", sample->off_cpu_ns);
        events_text(events, "stack",
                    text_of(exporter, map_get(&exporter->stack_texts, sample->stack_id)));
        events_instant(events, row_of_sample(exporter, sample)->track, sample->ts_ns);
    }
}

static void add_events(struct exporter *exporter)
{
    EACH_OF_PROCESS (event, exporter, events) {
        events_name(exporter->events, "event", text_of(exporter, event->name));
        events_unique_text(exporter->events, "fields", text_of(exporter, event->fields));
        events_instant(exporter->events, row_named(exporter, SECTION_EVENTS, 0, "events")->track,
                       event->ts_ns);
    }
}

static void add_counters(struct exporter *exporter)
{
    EACH_OF_PROCESS (counter, exporter, counters) {
        if (!counter->name || counter->value == NULL_INT)
            continue;
        struct buf *name = fresh_text(exporter);
        buf_add_string(name, text_of(exporter, counter->name));
        if (counter->scope)
            buf_printf(name, " (%s)", text_of(exporter, counter->scope));
        struct track_description track = {buf_string(name), exporter->group,
                                          SECTION_COUNTERS * SECTION_SIZE, .is_counter = true,
                                          .unit = unit_of_name(text_of(exporter, counter->name))};
        events_reading(exporter->events, timeline_row(&exporter->timeline, track)->track,
                       counter->ts_ns, counter->value);
    }
}

static void add_process(struct exporter *exporter, const struct process *process)
{
    struct buf *name = fresh_text(exporter);
    buf_printf(name, "process %u", process->process_id);
    if (process->name)
        buf_printf(name, ": %s", text_of(exporter, process->name));
    if (process->pid != NULL_INT)
        buf_printf(name, " (pid %" PRId64 ")", process->pid);
    exporter->process = process;
    exporter->group = events_add_track(exporter->events, (struct track_description){name->data});
    exporter->worker_word = "worker";
    EACH_OF_PROCESS (phrase, exporter, phrases) {
        if (phrase->phrase && text_equal(text_of(exporter, phrase->topic), "worker"))
            exporter->worker_word = text_of(exporter, phrase->phrase);
    }
    add_pauses(exporter);
    add_workers(exporter);
    add_calls(exporter);
    add_samples(exporter);
    add_spans(exporter);
    add_events(exporter);
    add_counters(exporter);
    timeline_close_rows(&exporter->timeline);
}

/* When the first process started, since 1970. NULL_INT unless all have a wall clock. */
static int64_t common_start_ns(const struct model *model)
{
    int64_t start_ns = INT64_MAX;
    VEC_EACH (process, model->processes) {
        if (process->wall_offset_ns == NULL_INT)
            return NULL_INT;
        start_ns = MIN(start_ns, process->start_ns + process->wall_offset_ns);
    }
    return start_ns;
}

/* One that has no exit has no known place in its poll. */
static keyed_vec segments_by_poll(const struct model *model)
{
    keyed_vec by_poll = {0};
    VEC_EACH (segment, model->span_segments) {
        if (segment->poll_id && segment->dur_ns != NULL_INT)
            VEC_PUSH(by_poll, segment->poll_id, (uint64_t)(segment - model->span_segments.items));
    }
    sort_keyed(by_poll.items, by_poll.count);
    return by_poll;
}

bool perfetto_check(const struct model *model, struct error *err)
{
    if (model->polls.count || model->open_polls.count || model->parks.count || model->spans.count ||
        model->calls.count || model->samples.count || model->counters.count ||
        model->gc_pauses.count || model->events.count)
        return true;
    const char *remedy = model_remedy(model, "polls");
    return FAIL(err, STATUS_USAGE,
                "the window has no polls, spans, calls, samples or counters to show%s%s",
                remedy ? "; " : "", remedy ? remedy : "");
}

void perfetto_write(FILE *stream, struct model *model)
{
    struct exporter exporter = {.model = model,
                                .timeline.events.stream = stream,
                                .events = &exporter.timeline.events,
                                .wakes = wakes_by_task(model),
                                .segments = segments_by_poll(model)};
    span_fields_fill(model);
    spell_stacks(&exporter);
    tracks_init(&exporter.workers, model);
    int64_t zero_ns = common_start_ns(model);
    VEC_EACH (process, model->processes) {
        exporter.events->shift_ns =
            zero_ns == NULL_INT ? -process->start_ns : process->wall_offset_ns - zero_ns;
        add_process(&exporter, process);
    }
    events_finish(exporter.events);
    tracks_release(&exporter.workers);
    VEC_RELEASE(exporter.wakes);
    VEC_RELEASE(exporter.segments);
    map_release(&exporter.short_locations);
    map_release(&exporter.stack_texts);
    buf_release(&exporter.text);
}

/*
 * Each process is a group of rows. They are plain tracks, not Perfetto's process and thread
 * tracks: a worker is no thread, and pids are missing from some inputs and repeat in others.
 */
#include "export/perfetto/perfetto.h"

#include "export/perfetto/exporter.h"
#include "export/perfetto/wakes.h"
#include "model/mask.h"
#include "model/span_fields.h"
#include "text/text.h"
#include "threads/parallel.h"

#include <inttypes.h>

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
        buf_add_string(fresh_text(exporter), "span ");
        buf_add_string(&exporter->text, name ? name : "");
        struct timeline_row *row = row_named(exporter, SECTION_SPANS, 0, exporter->text.data);
        events_name(events, "span", name);
        events_number(events, "span_id", span->span_id);
        events_number(events, "parent_id", span->parent_id ? span->parent_id : NULL_INT);
        describe_task(exporter, "task_id", "recorded_id", span->task_id);
        events_number(events, "busy_ns", span->busy_ns);
        events_number(events, "queued_ns", span->queued_ns);
        span_fields_add_json(fresh_text(exporter), exporter->model, span);
        events_unique_text(events, "fields", exporter->text.data);
        timeline_add_slice(&exporter->timeline, row, span->start_ns, span->dur_ns, 0);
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
    export_workers(exporter);
    export_calls(exporter);
    export_samples(exporter);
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

/* It changes only the model's texts, which prepare_polls() does not read. */
static void prepare_texts(void *context)
{
    struct exporter *exporter = context;
    model_mask_names(exporter->model); /* before they are shortened */
    make_stack_texts(exporter);
}

static void prepare_polls(void *context)
{
    struct exporter *exporter = context;
    exporter->wakes = wakes_by_poll(exporter->model);
    chain_segments(exporter);
    VEC_EACH (task, exporter->model->tasks)
        exporter->has_recorded_ids |=
            task->recorded_id != NULL_INT && task->recorded_id != task->task_id;
}

void perfetto_write(FILE *stream, struct model *model)
{
    struct exporter exporter = {
        .model = model, .timeline.events.stream = stream, .events = &exporter.timeline.events};
    run_all((job_fn *const[]){prepare_texts, prepare_polls}, 2, &exporter);
    tracks_init(&exporter.workers, model);
    int64_t zero_ns = common_start_ns(model);
    VEC_EACH (process, model->processes) {
        exporter.events->shift_ns =
            zero_ns == NULL_INT ? -process->start_ns : process->wall_offset_ns - zero_ns;
        add_process(&exporter, process);
    }
    events_finish(exporter.events);
    tracks_release(&exporter.workers);
    mem_free(exporter.wakes);
    mem_free(exporter.first_segments);
    mem_free(exporter.next_segments);
    map_release(&exporter.waker_tracks);
    map_release(&exporter.short_locations);
    map_release(&exporter.stack_texts);
    buf_release(&exporter.text);
}

/* Calls as nested slices, and samples as instants that carry their stacks. */
#include "export/perfetto/exporter.h"
#include "text/shorten.h"
#include "tree/names.h"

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

void export_calls(struct exporter *exporter)
{
    /* The callees of a call in a spare lane would otherwise seem to belong to another call. */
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
void make_stack_texts(struct exporter *exporter)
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

void export_samples(struct exporter *exporter)
{
    const struct model *model = exporter->model;
    struct event_writer *events = exporter->events;
    EACH_OF_PROCESS (sample, exporter, samples) {
        const struct stack *stack = model_stack(model, sample->stack_id);
        const char *source = label_text(source_names, sample->source);
        name_after_frame(exporter, "sample", stack ? stack->leaf_frame_id : 0);
        events_text(events, "source", source);
        events_text(events, "event", text_of(exporter, sample->event));
        describe_task(exporter, "task_id", "recorded_id", sample->task_id);
        events_number(events, "off_cpu_ns", sample->off_cpu_ns);
        events_text(events, "stack",
                    text_of(exporter, map_get(&exporter->stack_texts, sample->stack_id)));
        events_instant(events, row_of_sample(exporter, sample)->track, sample->ts_ns);
    }
}

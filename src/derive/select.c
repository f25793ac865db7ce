#include "derive/select.h"

#include "model/table.h"
#include "text/text.h"
#include "text/units.h"

bool moment_parse(const char *text, struct moment *moment, struct error *err)
{
    double offset;
    moment->kind = MOMENT_WALL_CLOCK;
    if (rfc3339_parse(text, &moment->ns))
        return true;
    if (!quantity_parse_as(text, UNIT_NS, &offset, err))
        return FAIL(err, STATUS_USAGE,
                    "'%s' is neither an offset with a unit, such as 3.8s, nor a time with a zone, "
                    "such as 2026-05-15T17:55:13Z",
                    text);
    *moment = (struct moment){MOMENT_OFFSET, (int64_t)offset};
    return true;
}

bool moment_resolve(struct moment moment, const struct process *process, int64_t *ts_ns,
                    struct error *err)
{
    if (moment.kind == MOMENT_OFFSET)
        *ts_ns = process->start_ns + moment.ns;
    if (moment.kind != MOMENT_WALL_CLOCK)
        return true;
    if (process->wall_offset_ns == NULL_INT)
        return FAIL(err, STATUS_USAGE,
                    "process %u recorded no wall clock; give an offset, such as 3.8s",
                    process->process_id);
    *ts_ns = moment.ns - process->wall_offset_ns;
    return true;
}

bool selection_is_everything(const struct selection *selection)
{
    return selection_equals(selection, &(struct selection){0});
}

static bool moment_equals(struct moment a, struct moment b)
{
    return a.kind == b.kind && a.ns == b.ns;
}

bool selection_equals(const struct selection *a, const struct selection *b)
{
    return a->process_id == b->process_id && moment_equals(a->from, b->from) &&
           moment_equals(a->to, b->to) && text_equal(a->runtime, b->runtime) &&
           text_equal(a->spawn_loc, b->spawn_loc) && text_equal(a->span, b->span);
}

static bool clip_process(const struct selection *selection, struct process *process,
                         struct error *err)
{
    int64_t from_ns = NULL_INT, to_ns = INT64_MAX;
    if (!moment_resolve(selection->from, process, &from_ns, err) ||
        !moment_resolve(selection->to, process, &to_ns, err))
        return false;
    if (from_ns > to_ns)
        return FAIL(err, STATUS_USAGE, "--from is later than --to");
    process->from_ns = MAX(process->from_ns, from_ns);
    process->to_ns = MIN(process->to_ns, to_ns);
    return true;
}

static bool fail_outside(int64_t longest_ns, struct error *err)
{
    struct buf length = {0};
    offset_add(&length, longest_ns);
    error_set(err, STATUS_USAGE, "the window lies outside the trace, which lasts %s", length.data);
    buf_release(&length);
    return false;
}

static bool select_processes(const struct selection *selection, struct model *model,
                             struct error *err)
{
    if (selection->process_id && !model_process(model, selection->process_id))
        return FAIL(err, STATUS_USAGE, "there is no process %u; the ids run from 1 to %zu",
                    selection->process_id, model->processes.count);
    size_t kept = 0;
    int64_t longest_ns = 0;
    VEC_EACH (process, model->processes) {
        if (selection->process_id && process->process_id != selection->process_id)
            continue;
        if (!clip_process(selection, process, err))
            return false;
        longest_ns = MAX(longest_ns, process->end_ns - process->start_ns);
        if (process->from_ns <= process->to_ns)
            model->processes.items[kept++] = *process;
    }
    model->processes.count = kept;
    return kept > 0 || fail_outside(longest_ns, err);
}

/* The columns that say whose a row is and when. Any may be missing. */
struct extent {
    const struct column *process_id, *start, *length, *end;
    bool open_ended; /* a NULL length or end means that it had not finished */
};

static struct extent extent_of(const struct table *table)
{
    struct extent extent = {.process_id = table_column(table, "process_id")};
    if (table == &tables[TABLE_tasks]) {
        extent.start = table_column(table, "spawn_ns");
        extent.end = table_column(table, "end_ns");
        extent.open_ended = true;
    } else if (table_column(table, "dur_ns")) {
        extent.start = table_column(table, "start_ns");
        extent.length = table_column(table, "dur_ns");
        extent.open_ended = true;
    } else {
        extent.start = table_column(table, "ts_ns");
        extent.length = table_column(table, "off_cpu_ns");
    }
    return extent;
}

static int64_t cell(const struct column *column, const void *row)
{
    return column ? column_get(column, row) : NULL_INT;
}

static bool is_in_window(const struct model *model, const void *row, const void *context)
{
    const struct extent *extent = context;
    int64_t process_id = cell(extent->process_id, row);
    if (process_id == NULL_INT)
        return true;
    const struct process *process = model_process(model, (row_id)process_id);
    if (!process)
        return false;
    int64_t start = cell(extent->start, row);
    int64_t length = cell(extent->length, row);
    int64_t end = length != NULL_INT ? start + length : cell(extent->end, row);
    if (end == NULL_INT && !extent->open_ended)
        end = start;
    return start <= process->to_ns && (end == NULL_INT || end >= process->from_ns);
}

/* That --sample was given is a fact about every process, though one input carries it. */
static void keep_sampling_note(struct model *model)
{
    VEC_EACH (problem, model->problems) {
        if (model->inputs.count > 0 && text_equal(model_text(model, problem->kind), "sampled"))
            problem->input_id = model->inputs.items[0].input_id;
    }
}

bool selection_apply(const struct selection *selection, struct model *model, struct error *err)
{
    if (selection_is_everything(selection))
        return true;
    if (!select_processes(selection, model, err))
        return false;
    for (const struct table *table = tables; table->name; table++) {
        struct extent extent = extent_of(table);
        table_keep(table, model, is_in_window, &extent);
    }
    if (!selection_narrow(selection, model, err))
        return false;
    keep_sampling_note(model);
    table_keep_referring(model, TABLE_problems, "input_id", TABLE_inputs);
    table_keep_referring(model, TABLE_span_segments, "span_id", TABLE_spans);
    table_keep_referring(model, TABLE_stall_polls, "stall_id", TABLE_stalls);
    table_keep_referring(model, TABLE_delay_causes, "poll_id", TABLE_polls);
    return true;
}

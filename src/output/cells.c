#include "output/cells.h"

#include "text/json.h"
#include "text/shorten.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <string.h>

void cell_add_exact(struct buf *out, struct cell cell)
{
    if (cell.type == CELL_INTEGER)
        buf_add_integer(out, cell.integer);
    else if (cell.type == CELL_REAL)
        json_add_real(out, cell.real);
    else if (cell.text)
        buf_add_string(out, cell.text);
}

void cell_add_json(struct buf *out, struct cell cell)
{
    if (cell_is_number(cell))
        cell_add_exact(out, cell);
    else
        json_add_string(out, cell.text);
}

static void add_readable_text(struct buf *out, const char *column, const char *text)
{
    if (text_ends_with(column, "symbol") || text_ends_with(column, "function"))
        shorten_symbol(out, text);
    else if (text_ends_with(column, "_loc") || text_ends_with(column, "file"))
        shorten_path(out, text);
    else
        buf_add_string(out, text);
}

static bool is_identifier(const char *column)
{
    return text_ends_with(column, "_id") || text_ends_with(column, "line") ||
           text_equal(column, "pid") || text_equal(column, "tid");
}

void cell_add_readable(struct buf *out, const char *column, struct cell cell)
{
    if (cell.type == CELL_NULL)
        buf_add_char(out, '-');
    else if (cell.text)
        add_readable_text(out, column, cell.text);
    else if (text_ends_with(column, "address"))
        buf_printf(out, "0x%" PRIx64, (uint64_t)cell.integer);
    else if (is_identifier(column))
        cell_add_exact(out, cell.shift ? cell_integer(cell_recorded_id(cell)) : cell);
    else if (name_is_instant(column) && cell.type == CELL_INTEGER)
        offset_add(out, cell.integer);
    else
        quantity_add(out, unit_of_name(column), cell.real);
}

void heading_add(struct buf *out, const char *column)
{
    size_t length = unit_stem_length(column);
    if (text_ends_with(column, "_id"))
        length -= strlen("_id");
    for (size_t i = 0; i < length; i++)
        buf_add(out, column[i] == '_' ? " " : &column[i], 1);
}

static bool has_values(const struct grid *grid, size_t column, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (grid_cell(grid, row, column)->type != CELL_NULL)
            return true;
    }
    return false;
}

column_list visible_columns(const struct report *report, const struct report_table *table,
                            size_t rows)
{
    column_list visible = {0};
    VEC_EACH (column, table->shown) {
        const char *name = table->grid.columns.items[*column];
        bool says_nothing = (text_equal(name, "process_id") && !report->several_processes) ||
                            (text_equal(name, "runtime") && !report->several_runtimes);
        if (!says_nothing && has_values(&table->grid, *column, rows))
            VEC_ADD(visible, *column);
    }
    return visible;
}

column_list table_and_note_columns(const struct report *report, const struct report_table *table,
                                   size_t rows)
{
    struct report_table notes = {.grid = table->grid, .shown = table->notes};
    column_list columns = visible_columns(report, table, rows);
    column_list note_columns = visible_columns(report, &notes, rows);
    VEC_ABSORB(columns, note_columns);
    return columns;
}

/* "at 3.812 s, for 50.3 ms, in runtime api", or nothing. */
static void finding_add_when(struct buf *out, const struct report *report,
                             const struct finding *finding)
{
    struct buf when = {0};
    if (finding->start_ns.type == CELL_INTEGER) {
        buf_add_string(&when, "at ");
        offset_add(&when, finding->start_ns.integer);
    }
    if (cell_is_number(finding->dur_ns)) {
        buf_separate(&when, ", ");
        buf_add_string(&when, "for ");
        quantity_add(&when, UNIT_NS, finding->dur_ns.real);
    }
    if (finding->runtime && report->several_runtimes) {
        buf_separate(&when, ", ");
        buf_printf(&when, "in runtime %s", finding->runtime);
    }
    if (finding->process_id.type == CELL_INTEGER && report->several_processes) {
        buf_separate(&when, ", ");
        buf_printf(&when, "in process %" PRId64, finding->process_id.integer);
    }
    buf_add_string(out, buf_string(&when));
    buf_release(&when);
}

void finding_add_where(struct buf *out, const struct finding *finding)
{
    if (finding->place) {
        buf_add_string(out, finding->place);
    } else if (finding->file) {
        shorten_path(out, finding->file);
        if (finding->line.type == CELL_INTEGER)
            buf_printf(out, ":%" PRId64, finding->line.integer);
    }
}

/* An effect's message, and its place if that is not the lead finding's. */
static void finding_add_effect(struct buf *out, const struct finding *effect,
                               const struct finding *lead)
{
    bool same_place = text_equal(effect->place, lead->place);
    buf_add_string(out, same_place && effect->brief ? effect->brief : effect->message);
    if (effect->place && !same_place)
        buf_printf(out, " In %s.", effect->place);
}

static void flush_detail(struct buf *text, const char *label, detail_writer *write, void *context)
{
    if (text->length > 0)
        write(context, label, text->data);
    buf_release(text);
}

void cause_write_details(const struct report *report, const struct cause *cause, size_t effects,
                         detail_writer *write, void *context)
{
    const struct finding *lead = cause->findings.items[0];
    struct buf text = {0};
    finding_add_when(&text, report, lead);
    flush_detail(&text, "When", write, context);
    finding_add_where(&text, lead);
    flush_detail(&text, "Where", write, context);
    buf_add_string(&text, lead->culprit_place ? lead->culprit_place : "");
    flush_detail(&text, "Cause", write, context);
    for (size_t i = 1; i < cause->findings.count && i <= effects; i++) {
        finding_add_effect(&text, cause->findings.items[i], lead);
        flush_detail(&text, "Also", write, context);
    }
    buf_add_string(&text, lead->advice ? lead->advice : "");
    flush_detail(&text, "Try", write, context);
    buf_add_string(&text, lead->rule ? lead->rule : "");
    flush_detail(&text, "Rule", write, context);
}

void finding_add_explain(struct buf *out, const struct report *report,
                         const struct finding *finding)
{
    if (finding->explain) {
        buf_add_string(out, finding->explain);
    } else if (finding->start_ns.type == CELL_INTEGER && report->has_workers) {
        /*
         * Rounded up, so that the time falls inside the poll or span that starts then, and not just
         * before it.
         */
        int64_t micros = (MAX(finding->start_ns.integer, 0) + MICROSECOND - 1) / MICROSECOND;
        buf_printf(out, "--at %" PRId64 ".%06" PRId64 "s", micros / 1000000, micros % 1000000);
        if (finding->process_id.type == CELL_INTEGER &&
            (report->several_processes || finding->process_id.integer != 1))
            buf_printf(out, " --process %" PRId64, finding->process_id.integer);
    }
}

void finding_add_command(struct buf *out, const struct report *report,
                         const struct finding *finding, const char *inputs)
{
    const char *whole = grid_get(finding->rows, finding->row, "open_with").text;
    struct buf options = {0};
    finding_add_explain(&options, report, finding);
    if (whole)
        buf_add_string(out, whole);
    else if (options.length > 0)
        buf_printf(out, "t9 explain %s %s", inputs, options.data);
    buf_release(&options);
}

void findings_add_tally(struct buf *out, const struct report *report)
{
    size_t counts[SEVERITY_CRITICAL + 1] = {0};
    VEC_EACH (cause, report->causes)
        counts[cause->severity]++;
    const char *separator = "";
    for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_INFO; severity--) {
        if (counts[severity] == 0)
            continue;
        buf_printf(out, "%s%zu %s%s", separator, counts[severity], severity_names[severity],
                   severity == SEVERITY_WARNING && counts[severity] > 1 ? "s" : "");
        separator = ", ";
    }
    if (report->causes.count == 0)
        buf_add_string(out, "none in what was measured");
}

/* The report for programs. schemas/report.schema.json describes it. */
#include "base/json.h"

#include "base/text.h"
#include "output/cells.h"
#include "output/format.h"

#include <inttypes.h>

enum { REPORT_VERSION = 1 };

/* Starts a member or an item on a line of its own, so that reports can be compared with diff. */
static void start_line(struct buf *out, size_t depth, const char *key)
{
    json_separate(out);
    buf_add_char(out, '\n');
    buf_repeat(out, ' ', 2 * depth);
    if (key) {
        json_add_string(out, key);
        buf_add_string(out, ": ");
    }
}

static void add_member(struct buf *out, const char *key, struct cell value)
{
    json_add_key(out, key);
    /* JavaScript would round an address. */
    if (value.type == CELL_INTEGER && text_ends_with(key, "address"))
        buf_printf(out, "\"0x%" PRIx64 "\"", (uint64_t)value.integer);
    else
        cell_add_json(out, value);
}

static void add_grid(struct buf *out, size_t depth, const char *key, const struct grid *grid)
{
    start_line(out, depth, key);
    buf_add_char(out, '[');
    for (size_t row = 0; row < grid_rows(grid); row++) {
        start_line(out, depth + 1, NULL);
        buf_add_char(out, '{');
        for (size_t column = 0; column < grid->columns.count; column++)
            add_member(out, grid->columns.items[column], *grid_cell(grid, row, column));
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
}

static void add_metrics(struct buf *out, const struct report *report)
{
    struct buf name = {0};
    start_line(out, 1, "metrics");
    buf_add_char(out, '{');
    VEC_EACH (section, report->sections) {
        for (size_t i = 0; i < section->metrics.columns.count; i++) {
            buf_truncate(&name, 0);
            buf_printf(&name, "%s.%s", section->name, section->metrics.columns.items[i]);
            start_line(out, 2, name.data);
            cell_add_json(out, section->metrics.cells.items[i]);
        }
    }
    buf_add_char(out, '}');
    buf_release(&name);
}

/* Leaves the object open. */
static void open_finding(struct buf *out, size_t depth, const struct finding *finding,
                         enum severity severity)
{
    start_line(out, depth, NULL);
    buf_add_char(out, '{');
    add_member(out, "analyzer", cell_text(finding->analyzer));
    add_member(out, "rule", cell_text(finding->rule));
    add_member(out, "severity", cell_text(severity_names[severity]));
    add_member(out, "process_id", finding->process_id);
    add_member(out, "runtime", cell_text(finding->runtime));
    add_member(out, "start_ns", finding->start_ns);
    add_member(out, "dur_ns", finding->dur_ns);
    add_member(out, "message", cell_text(finding->message));
    add_member(out, "advice", cell_text(finding->advice));
    add_member(out, "place", cell_text(finding->place));
    add_member(out, "file", cell_text(finding->file));
    add_member(out, "line", finding->line);
}

static void add_findings(struct buf *out, const struct report *report)
{
    start_line(out, 1, "findings");
    buf_add_char(out, '[');
    VEC_EACH (cause, report->causes) {
        open_finding(out, 2, cause->findings.items[0], cause->severity);
        struct buf explain = {0};
        finding_add_explain(&explain, report, cause->findings.items[0]);
        add_member(out, "explain", cell_text(explain.data));
        buf_release(&explain);
        json_add_key(out, "also");
        buf_add_char(out, '[');
        VEC_EACH_FROM (effect, cause->findings, 1) {
            open_finding(out, 3, *effect, (*effect)->severity);
            buf_add_char(out, '}');
        }
        buf_add_string(out, "]}");
    }
    buf_add_char(out, ']');
}

static void add_sections(struct buf *out, const struct report *report)
{
    start_line(out, 1, "analyzers");
    buf_add_char(out, '{');
    VEC_EACH (section, report->sections) {
        start_line(out, 2, section->name);
        buf_add_char(out, '{');
        add_member(out, "status", cell_text(section->unmeasured ? "not_measured" : "ok"));
        add_member(out, "reason", cell_text(section->unmeasured));
        json_add_key(out, "text");
        buf_add_char(out, '[');
        for (size_t row = 0; row < grid_rows(&section->text); row++) {
            if (grid_cell(&section->text, row, 0)->text) {
                json_separate(out);
                json_add_string(out, grid_cell(&section->text, row, 0)->text);
            }
        }
        buf_add_char(out, ']');
        json_add_key(out, "tables");
        buf_add_char(out, '{');
        VEC_EACH (table, section->tables)
            add_grid(out, 3, table->name, &table->grid);
        buf_add_string(out, "}}");
    }
    buf_add_char(out, '}');
}

void report_add_json(struct buf *out, const struct report *report)
{
    buf_printf(out, "{\n  \"version\": %d", REPORT_VERSION);
    add_grid(out, 1, "inputs", &report->inputs);
    add_grid(out, 1, "problems", &report->problems);
    add_grid(out, 1, "processes", &report->processes);
    add_metrics(out, report);
    add_findings(out, report);
    add_sections(out, report);
    buf_add_string(out, "\n}\n");
}

/* Reports and gates' outcomes for programs. schemas/report.schema.json describes the reports. */
#include "text/json.h"

#include "output/cells.h"
#include "output/gate.h"
#include "text/text.h"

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
    /* JavaScript's numbers have 53 bits, and would round an address. */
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

static void add_named_values(struct buf *out, const char *key, const struct grid *values)
{
    start_line(out, 1, key);
    buf_add_char(out, '{');
    for (size_t row = 0; row < grid_rows(values); row++) {
        start_line(out, 2, grid_cell(values, row, 0)->text);
        cell_add_json(out, *grid_cell(values, row, 1));
    }
    buf_add_char(out, '}');
}

void finding_add_facts(struct buf *out, const struct finding *finding)
{
    buf_add_char(out, '{');
    for (size_t column = 0; column < finding->rows->columns.count; column++) {
        const char *name = finding->rows->columns.items[column];
        if (column_is_fact(name))
            add_member(out, name, *grid_cell(finding->rows, finding->row, column));
    }
    buf_add_char(out, '}');
}

/* Leaves the object open. */
static void open_finding(struct buf *out, size_t depth, const struct finding *finding)
{
    start_line(out, depth, NULL);
    buf_add_char(out, '{');
    add_member(out, "analyzer", cell_text(finding->analyzer));
    add_member(out, "rule", cell_text(finding->rule));
    add_member(out, "severity", cell_text(severity_names[finding->severity]));
    add_member(out, "process_id", finding->process_id);
    add_member(out, "runtime", cell_text(finding->runtime));
    add_member(out, "start_ns", finding->start_ns);
    add_member(out, "dur_ns", finding->dur_ns);
    add_member(out, "message", cell_text(finding->message));
    add_member(out, "advice", cell_text(finding->advice));
    add_member(out, "place", cell_text(finding->place));
    add_member(out, "file", cell_text(finding->file));
    add_member(out, "line", finding->line);
    json_add_key(out, "facts");
    finding_add_facts(out, finding);
}

static void add_processes(struct buf *out, const struct cause *cause)
{
    add_member(out, "processes", cell_integer((int64_t)cause->process_ids.count));
    json_add_key(out, "process_ids");
    buf_add_char(out, '[');
    VEC_EACH (id, cause->process_ids)
        buf_printf(out, "%s%" PRId64, id == cause->process_ids.items ? "" : ",", *id);
    buf_add_char(out, ']');
}

static void add_findings(struct buf *out, const struct report *report)
{
    start_line(out, 1, "findings");
    buf_add_char(out, '[');
    VEC_EACH (cause, report->causes) {
        struct finding lead = *cause->findings.items[0];
        lead.severity = cause->severity;
        lead.message = cause->message;
        open_finding(out, 2, &lead);
        struct buf explain = {0};
        finding_add_explain(&explain, report, &lead);
        add_member(out, "explain", cell_text(explain.data));
        buf_release(&explain);
        add_processes(out, cause);
        json_add_key(out, "also");
        buf_add_char(out, '[');
        VEC_EACH_FROM (effect, cause->findings, 1) {
            open_finding(out, 3, *effect);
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
    if (report->verdict) {
        start_line(out, 1, "verdict");
        json_add_string(out, report->verdict);
    }
    add_grid(out, 1, "inputs", &report->inputs);
    add_grid(out, 1, "problems", &report->problems);
    add_grid(out, 1, "processes", &report->processes);
    struct grid metrics = {0};
    report_list_metrics(report, &metrics);
    add_named_values(out, "metrics", &metrics);
    grid_release(&metrics);
    add_findings(out, report);
    add_sections(out, report);
    if (grid_rows(&report->conditions) > 0)
        add_named_values(out, "measured_with", &report->conditions);
    buf_add_string(out, "\n}\n");
}

static void add_runs(struct buf *out, const char *key, const run_list *runs, bool as_programs)
{
    json_add_key(out, key);
    buf_add_char(out, '[');
    VEC_EACH (run, *runs) {
        json_separate(out);
        cell_add_json(out, as_programs ? cell_text(run->program) : cell_number(run->value));
    }
    buf_add_char(out, ']');
}

static struct cell limit_cell(struct limit limit)
{
    return limit.node ? cell_number(limit.value) : (struct cell){0};
}

static void add_offenders(struct buf *out, const struct result *result)
{
    json_add_key(out, "offenders");
    buf_add_char(out, '[');
    VEC_EACH (offender, result->offenders) {
        start_line(out, 3, NULL);
        buf_add_char(out, '{');
        add_member(out, "message", cell_text(offender->message));
        add_member(out, "place", cell_text(offender->place));
        add_member(out, "file", cell_text(offender->file));
        add_member(out, "line",
                   offender->line > 0 ? cell_integer(offender->line) : (struct cell){0});
        buf_add_char(out, '}');
    }
    buf_add_char(out, ']');
}

static void add_result(struct buf *out, const struct result *result)
{
    static const char *const outcomes[] = {"passed", "broken", "not_measured", "skipped"};
    const struct budget *budget = result->budget;
    bool is_relative = budget->max_increase.unit == UNIT_PERCENT;
    start_line(out, 2, NULL);
    buf_add_char(out, '{');
    add_member(out, "name", cell_text(budget->name));
    add_member(out, "key", cell_text(budget->key));
    add_member(out, "status", cell_text(outcomes[result->outcome]));
    add_member(out, "level", cell_text(result_only_warns(result) ? "warning" : "error"));
    add_member(out, "message", cell_text(result->summary));
    add_member(out, "value", result->missing ? (struct cell){0} : cell_number(result->value));
    add_member(out, "max", limit_cell(budget->max));
    add_member(out, "min", limit_cell(budget->min));
    add_member(out, "max_increase",
               is_relative ? (struct cell){0} : limit_cell(budget->max_increase));
    add_member(out, "max_increase_pct",
               is_relative ? limit_cell(budget->max_increase) : (struct cell){0});
    add_member(out, "observations", result->observations);
    add_runs(out, "runs", &result->runs, false);
    add_runs(out, "programs", &result->runs, true);
    add_runs(out, "baseline_runs", &result->baseline_runs, false);
    add_member(out, "p_value", result_p_value(result));
    add_offenders(out, result);
    buf_add_char(out, '}');
}

void gate_add_json(struct buf *out, const struct gate *gate)
{
    buf_printf(out, "{\n  \"version\": %d,\n  \"passed\": %s,\n  \"runs\": %zu", REPORT_VERSION,
               gate_failures(gate) ? "false" : "true", gate->processes);
    start_line(out, 1, "budgets");
    buf_add_char(out, '[');
    VEC_EACH (result, gate->results)
        add_result(out, result);
    buf_add_char(out, ']');
    add_named_values(out, "metrics", &gate->metrics);
    add_named_values(out, "measured_with", &gate->conditions);
    buf_add_string(out, "\n}\n");
}

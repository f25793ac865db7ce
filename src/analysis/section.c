#include "analysis/section.h"

#include "analysis/identity.h"
#include "analysis/needs.h"
#include "analysis/sentences.h"
#include "containers/sort.h"

#include <assert.h>
#include <string.h>

enum { PROCESS_ID, PROCESS_START, PROCESS_RUNTIME_KIND, PROCESS_NAME };

struct runner {
    const struct analyzer *analyzer;
    sqlite3 *db;
    const struct input_summary *input;
    params values;       /* exact, for queries */
    params shown_values; /* with secrets masked, for messages */
    struct grid masked_cells;
    const struct known_secrets *secrets; /* NULL for a built-in analyzer */
    struct error *err;
};

/* A column of the process that a row belongs to. With only one process, the row need not say. */
static struct cell of_process(const struct runner *runner, const struct grid *rows, size_t row,
                              size_t column)
{
    const struct grid *processes = &runner->input->processes;
    struct cell id = row_fact(&(struct row_facts){rows, row, &runner->values}, "process_id");
    size_t count = grid_rows(processes), at = 0;
    if (id.type != CELL_NULL)
        at = count_below(processes->cells.items, count,
                         processes->columns.count * sizeof(struct cell),
                         offsetof(struct cell, integer), id.integer);
    bool found = id.type == CELL_NULL
                     ? count == 1
                     : at < count && grid_cell(processes, at, PROCESS_ID)->integer == id.integer;
    return found ? *grid_cell(processes, at, column) : (struct cell){0};
}

/* Queries deal in the recorded clock, and reports in offsets from the start of each process. */
static void make_times_offsets(const struct runner *runner, struct grid *grid)
{
    for (size_t column = 0; column < grid->columns.count; column++) {
        if (!name_is_instant(grid->columns.items[column]))
            continue;
        for (size_t row = 0; row < grid_rows(grid); row++) {
            struct cell *time = grid_cell(grid, row, column);
            if (time->type == CELL_INTEGER)
                *time = cell_integer(time->integer -
                                     of_process(runner, grid, row, PROCESS_START).integer);
        }
    }
}

static bool run_query(struct runner *runner, const struct yaml *query, struct grid *grid)
{
    if (!query->text)
        return true;
    if (!query_run(runner->db, query->text, &runner->values, grid, runner->err))
        return yaml_blame(query, runner->err);
    make_times_offsets(runner, grid);
    query_note_recorded_ids(runner->db, grid);
    grid_mask(grid, runner->secrets);
    return true;
}

/* Unmeasured metrics keep their names and are NULL, as are the metrics of a query with no row. */
static bool run_metrics(struct runner *runner, const struct yaml *query, struct section *section)
{
    struct grid *metrics = &section->metrics;
    if (!query->text)
        return true;
    bool ok = query_run_some(runner->db, query->text, &runner->values, section->unmeasured ? 0 : 2,
                             metrics, runner->err);
    if (ok && grid_rows(metrics) > 1)
        return YAML_FAIL(query, runner->err, "the metrics query must give one row");
    VEC_EXTEND(metrics->cells, metrics->columns.count);
    return ok || yaml_blame(query, runner->err);
}

static bool list_columns(const struct grid *grid, const struct yaml *names, column_list *list,
                         struct error *err)
{
    VEC_EACH (entry, names->entries) {
        size_t column;
        if (!grid_find_column(grid, entry->value->text, &column))
            return YAML_FAIL(entry->value, err, "the query has no column '%s'", entry->value->text);
        VEC_ADD(*list, column);
    }
    return true;
}

static void show_all_but_notes(struct report_table *table)
{
    for (size_t column = 0; column < table->grid.columns.count; column++) {
        bool is_note = false;
        VEC_EACH (note, table->notes)
            is_note |= *note == column;
        if (!is_note)
            VEC_ADD(table->shown, column);
    }
}

static bool run_table(struct runner *runner, const struct yaml_entry *entry,
                      struct section *section)
{
    const struct yaml *query = analyzer_table_query(entry->value);
    VEC_PUSH(section->tables, .name = entry->key->text,
             .sql = query_expand(query->text, &runner->shown_values),
             .verbose_only = yaml_get(entry->value, "only")->text != NULL);
    struct report_table *table = VEC_LAST(section->tables);
    if (!run_query(runner, query, &table->grid) ||
        !list_columns(&table->grid, yaml_get(entry->value, "show"), &table->shown, runner->err) ||
        !list_columns(&table->grid, yaml_get(entry->value, "notes"), &table->notes, runner->err))
        return false;
    if (table->shown.count == 0)
        show_all_but_notes(table);
    return true;
}

static struct row_facts facts_of(const struct runner *runner, const struct grid *rows, size_t row)
{
    const struct vocabulary *shared = runner->input->vocabulary;
    const char *kind = rows ? of_process(runner, rows, row, PROCESS_RUNTIME_KIND).text : NULL;
    return (struct row_facts){rows,
                              row,
                              &runner->shown_values,
                              runner->analyzer->messages,
                              shared,
                              kind ? vocabulary_of(kind) : shared};
}

static bool add_line(struct runner *runner, const struct yaml *message, const struct grid *rows,
                     size_t row, struct grid *lines)
{
    if (!message->text) {
        assert(rows); /* a text has a query, a message or both */
        grid_add_cell(lines, *grid_cell(rows, row, 0));
        return true;
    }
    struct buf line = {0};
    struct row_facts facts = facts_of(runner, rows, row);
    bool ok = word_line(&line, message->text, &facts, runner->err);
    if (line.length > 0)
        grid_add_cell(lines, cell_text(line.data));
    buf_release(&line);
    return ok || yaml_blame(message, runner->err);
}

static bool run_text(struct runner *runner, const struct text_line *line, struct grid *lines)
{
    if (!line->query->text)
        return add_line(runner, line->message, NULL, 0, lines);
    struct grid rows = {0};
    bool ok = run_query(runner, line->query, &rows);
    for (size_t row = 0; ok && row < grid_rows(&rows); row++)
        ok = add_line(runner, line->message, &rows, row, lines);
    grid_release(&rows);
    return ok;
}

static void identify(struct finding *finding, const char *service, text_pool *pool)
{
    struct buf identity = {0};
    finding_add_identity(&identity, finding);
    VEC_ADD(*pool, buf_detach(&identity));
    finding->identity = *VEC_LAST(*pool);
    if (service) {
        VEC_ADD(*pool, mem_copy_string(service));
        finding->service = *VEC_LAST(*pool);
    }
}

static bool add_finding(struct runner *runner, const struct grid *rows, size_t row, const char *sql,
                        struct section *section)
{
    struct finding finding = {
        .analyzer = section->name,
        .rule = grid_get(rows, row, "rule").text,
        .runtime = grid_get(rows, row, "runtime").text,
        .cause_key = grid_get(rows, row, "cause_key").text,
        .absorbs = grid_get(rows, row, "absorbs").text,
        .process_id = grid_get(rows, row, "process_id"),
        .start_ns = grid_get(rows, row, "start_ns"),
        .dur_ns = grid_get(rows, row, "dur_ns"),
        .lost_ns = grid_get(rows, row, "lost_ns"),
        .culprit_place = grid_get(rows, row, "culprit_place").text,
        .sql = sql,
        .rows = rows,
        .row = row,
    };
    const char *severity = grid_get(rows, row, "severity").text;
    struct row_facts facts = facts_of(runner, rows, row);
    size_t index;
    if (!finding.rule || !severity)
        return FAIL(runner->err, STATUS_USAGE, "a finding needs a rule and a severity, as text");
    if (!name_lookup(severity_names, severity, "severity", &index, runner->err) ||
        !word_finding(&finding, &facts, &section->sentences, runner->err))
        return false;
    finding.severity = (enum severity)index;
    identify(&finding, of_process(runner, rows, row, PROCESS_NAME).text, &section->sentences);
    VEC_ADD(section->findings, finding);
    return true;
}

/*
 * `LIMIT :top` would let one process crowd out the findings of another. So with several processes
 * the query runs with no limit, and the limit is applied to each process here.
 */
static bool run_uncut(struct runner *runner, const struct yaml *query, struct grid *rows,
                      size_t *most_per_process)
{
    struct cell *top = (struct cell *)params_find(&runner->values, "top", strlen("top"));
    *most_per_process = SIZE_MAX;
    if (!top || grid_rows(&runner->input->processes) < 2 ||
        sqlite3_strlike("%LIMIT :top%", query->text, 0) != 0)
        return run_query(runner, query, rows);
    struct cell setting = *top;
    *most_per_process = (size_t)setting.integer;
    *top = cell_integer(INT32_MAX);
    bool ok = run_query(runner, query, rows);
    *top = setting;
    return ok;
}

static bool run_finding_query(struct runner *runner, const struct yaml *query, struct grid *rows,
                              struct section *section)
{
    size_t most;
    if (!run_uncut(runner, query, rows, &most))
        return false;
    char *sql = query_expand(query->text, &runner->shown_values);
    VEC_ADD(section->sentences, sql);
    VEC(size_t) taken = {0}; /* by the process's id, or 0 for none */
    bool ok = true;
    for (size_t row = 0; ok && row < grid_rows(rows); row++) {
        size_t process = (size_t)of_process(runner, rows, row, PROCESS_ID).integer;
        VEC_EXTEND(taken, process + 1);
        if (taken.items[process]++ < most)
            ok = add_finding(runner, rows, row, sql, section);
    }
    VEC_RELEASE(taken);
    return ok || yaml_blame(query, runner->err);
}

/* The condition holds if its query gives a row, or if there is no query. */
static bool check_condition(struct runner *runner, const struct yaml *query, bool *holds)
{
    struct grid answer = {0};
    bool ok = !query->text ||
              query_run_some(runner->db, query->text, &runner->values, 1, &answer, runner->err);
    *holds = !query->text || answer.cells.count > 0;
    grid_release(&answer);
    return ok || yaml_blame(query, runner->err);
}

static bool run_findings(struct runner *runner, struct section *section)
{
    VEC_EXTEND(section->finding_rows, runner->analyzer->findings.count);
    for (size_t i = 0; i < section->finding_rows.count; i++) {
        const struct finding_query *query = &runner->analyzer->findings.items[i];
        bool holds;
        if (!check_condition(runner, query->only_if, &holds) ||
            (holds &&
             !run_finding_query(runner, query->sql, &section->finding_rows.items[i], section)))
            return false;
    }
    return true;
}

void analyzer_add_settings(const struct analyzer *analyzer, params *values)
{
    VEC_EACH (setting, analyzer->settings)
        VEC_PUSH(*values, setting->name, cell_number(setting->value.value));
}

static void add_row_as_params(const struct grid *row, params *values)
{
    for (size_t i = 0; i < row->columns.count; i++)
        VEC_PUSH(*values, row->columns.items[i], row->cells.items[i]);
}

static bool run_tables_and_text(struct runner *runner, struct section *section)
{
    VEC_EACH (entry, runner->analyzer->tables->entries) {
        if (!run_table(runner, entry, section))
            return false;
    }
    grid_add_column(&section->text, "line");
    VEC_EACH (line, runner->analyzer->text) {
        if (!run_text(runner, line, &section->text))
            return false;
    }
    return true;
}

/* These queries may use the metrics, so that nothing is computed twice. */
static bool run_other_queries(struct runner *runner, struct section *section)
{
    bool holds, ok = check_condition(runner, runner->analyzer->only_if, &holds);
    if (!ok || !holds)
        return ok;
    add_row_as_params(&section->metrics, &runner->values);
    add_row_as_params(&runner->input->nouns, &runner->values);
    params_mask(&runner->shown_values, &runner->masked_cells, &runner->values, runner->secrets);
    /* A user's table may create what a later query reads. */
    bool omits_evidence = runner->input->omits_evidence && runner->analyzer->is_builtin;
    return (omits_evidence || run_tables_and_text(runner, section)) &&
           run_findings(runner, section);
}

bool section_fill(struct section *section, const struct analyzer *analyzer, sqlite3 *db,
                  struct input_summary *input, struct error *err)
{
    struct verdict verdict = needs_check(&input->features, analyzer->needs, analyzer->needs_any);
    *section = (struct section){.name = analyzer->name,
                                .title = analyzer->title,
                                .unmeasured = verdict.unmeasured,
                                .applies = verdict.applies};
    struct runner runner = {analyzer, db, input, .err = err,
                            .secrets = analyzer->is_builtin ? NULL : &input->secrets};
    VEC_EACH (param, *input->shared)
        VEC_ADD(runner.values, *param);
    analyzer_add_settings(analyzer, &runner.values);
    bool ok =
        (analyzer->is_builtin || known_secrets_load(&input->secrets, db, analyzer->source, err)) &&
        run_metrics(&runner, analyzer->metrics, section) &&
        (section->unmeasured || run_other_queries(&runner, section));
    grid_mask(&section->metrics, runner.secrets);
    grid_release(&runner.masked_cells);
    VEC_RELEASE(runner.values);
    VEC_RELEASE(runner.shown_values);
    return ok;
}

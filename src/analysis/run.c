#include "analysis/run.h"

#include "analysis/mask.h"
#include "analysis/needs.h"
#include "containers/sort.h"
#include "sql/connection.h"
#include "text/text.h"
#include "threads/parallel.h"

#include <stdatomic.h>

#define NO_FAILURE SIZE_MAX

/* Each connection builds indexes of its own, so more would cost more than they save. */
enum { MOST_CONNECTIONS = 4 };

/* What the connections share. Each takes the next analyzer when it is free. */
struct agenda {
    VEC(const struct analyzer *) analyzers; /* one for each section of the report */
    atomic_size_t next;
    const params *shared;
    struct model *model; /* NULL when there is to be one connection */
    struct report *report;
    struct grid features;
    struct grid starts;           /* process_id, start_ns; in that order */
    struct grid nouns;            /* one row, whose columns are parameters of every query */
    struct known_secrets secrets; /* for a user's analyzers, which run on one connection */
};

struct runner {
    sqlite3 *db;
    struct agenda *agenda;
    params values;
    const struct known_secrets *secrets; /* NULL for a built-in analyzer */
    struct error *err;
    size_t failed_at; /* the index of the analyzer that failed, or NO_FAILURE */
};

static void subtract_start(const struct runner *runner, struct cell process_id, struct cell *time)
{
    const struct grid *starts = &runner->agenda->starts;
    size_t count = grid_rows(starts), row = 0;
    if (process_id.type != CELL_NULL)
        row = count_below(starts->cells.items, count, starts->columns.count * sizeof(struct cell),
                          offsetof(struct cell, integer), process_id.integer);
    bool is_its = process_id.type == CELL_NULL
                      ? count == 1
                      : row < count && grid_cell(starts, row, 0)->integer == process_id.integer;
    if (is_its && time->type == CELL_INTEGER)
        *time = cell_integer(time->integer - grid_cell(starts, row, 1)->integer);
}

/* Queries deal in the recorded clock, and reports in offsets from the start of the row's process.
 */
static void make_times_offsets(const struct runner *runner, struct grid *grid)
{
    for (size_t column = 0; column < grid->columns.count; column++) {
        if (!column_is_instant(grid->columns.items[column]))
            continue;
        for (size_t row = 0; row < grid_rows(grid); row++)
            subtract_start(runner, grid_get(grid, row, "process_id"), grid_cell(grid, row, column));
    }
}

static bool run_query(struct runner *runner, const struct yaml *query, struct grid *grid)
{
    if (!query->text)
        return true;
    if (!query_run(runner->db, query->text, &runner->values, grid, runner->err))
        return yaml_blame(query, runner->err);
    make_times_offsets(runner, grid);
    grid_mask(grid, runner->secrets);
    return true;
}

/* Unmeasured metrics keep their names and are NULL. So are those of a query that gives no row. */
static bool run_metrics(struct runner *runner, const struct yaml *query, struct section *section)
{
    struct grid *metrics = &section->metrics;
    if (!query->text)
        return true;
    sqlite3_stmt *statement = query_prepare(runner->db, query->text, &runner->values, runner->err);
    if (!statement)
        return yaml_blame(query, runner->err);
    query_add_columns(statement, metrics);
    bool done;
    bool ok = section->unmeasured || query_fetch(statement, metrics, 2, &done, runner->err);
    sqlite3_finalize(statement);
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
             .sql = query_expand_masked(query->text, &runner->values, runner->secrets),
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

static bool add_finding(struct section *section, size_t row, struct error *err)
{
    const struct grid *rows = &section->finding_rows;
    struct finding finding = {
        .analyzer = section->name,
        .rule = grid_get(rows, row, "rule").text,
        .runtime = grid_get(rows, row, "runtime").text,
        .message = grid_get(rows, row, "message").text,
        .advice = grid_get(rows, row, "advice").text,
        .brief = grid_get(rows, row, "brief").text,
        .place = grid_get(rows, row, "place").text,
        .file = grid_get(rows, row, "file").text,
        .cause_key = grid_get(rows, row, "cause_key").text,
        .absorbs = grid_get(rows, row, "absorbs").text,
        .explain = grid_get(rows, row, "explain").text,
        .process_id = grid_get(rows, row, "process_id"),
        .start_ns = grid_get(rows, row, "start_ns"),
        .dur_ns = grid_get(rows, row, "dur_ns"),
        .line = grid_get(rows, row, "line"),
    };
    const char *severity = grid_get(rows, row, "severity").text;
    size_t index;
    if (!finding.rule || !severity || !finding.message)
        return FAIL(err, STATUS_USAGE, "a finding needs a rule, a severity and a message, as text");
    if (!name_lookup(severity_names, severity, "severity", &index, err))
        return false;
    finding.severity = (enum severity)index;
    VEC_ADD(section->findings, finding);
    return true;
}

static bool run_findings(struct runner *runner, const struct yaml *query, struct section *section)
{
    if (!run_query(runner, query, &section->finding_rows))
        return false;
    for (size_t row = 0; row < grid_rows(&section->finding_rows); row++) {
        if (!add_finding(section, row, runner->err))
            return yaml_blame(query, runner->err);
        struct finding *finding = VEC_LAST(section->findings);
        const char *own_advice = report_own_advice(runner->agenda->report, finding);
        if (own_advice)
            finding->advice = own_advice;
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

static bool run_analyzer(struct runner *runner, const struct analyzer *analyzer,
                         struct section *section)
{
    struct verdict verdict =
        needs_check(&runner->agenda->features, analyzer->needs, analyzer->needs_any);
    *section = (struct section){.name = analyzer->name,
                                .title = analyzer->title,
                                .unmeasured = verdict.unmeasured,
                                .applies = verdict.applies};
    runner->secrets = analyzer->is_builtin ? NULL : &runner->agenda->secrets;
    if (runner->secrets &&
        !known_secrets_load(&runner->agenda->secrets, runner->db, analyzer, runner->err))
        return false;
    runner->values.count = 0;
    VEC_EACH (param, *runner->agenda->shared)
        VEC_ADD(runner->values, *param);
    analyzer_add_settings(analyzer, &runner->values);
    if (!run_metrics(runner, analyzer->metrics, section))
        return false;
    if (section->unmeasured)
        return true;
    /* The other queries may use the metrics, so that nothing is computed twice. */
    add_row_as_params(&section->metrics, &runner->values);
    add_row_as_params(&runner->agenda->nouns, &runner->values);
    VEC_EACH (entry, analyzer->tables->entries) {
        if (!run_table(runner, entry, section))
            return false;
    }
    bool ok = run_query(runner, analyzer->text, &section->text) &&
              run_findings(runner, analyzer->findings, section);
    grid_mask(&section->metrics, runner->secrets);
    return ok;
}

static bool describe_inputs(sqlite3 *db, struct agenda *agenda, struct error *err)
{
    struct report *report = agenda->report;
    struct grid runtimes = {0};
    bool ok = query_run(db, "SELECT * FROM inputs", NULL, &report->inputs, err) &&
              query_run(db, "SELECT * FROM problems", NULL, &report->problems, err) &&
              query_run(db,
                        "SELECT process_id, pid, name, end_ns - start_ns AS dur_ns,"
                        " strftime('%Y-%m-%dT%H:%M:%fZ', (start_ns + wall_offset_ns) / 1e9,"
                        " 'unixepoch') AS started FROM processes",
                        NULL, &report->processes, err) &&
              query_run(db, "SELECT process_id, start_ns FROM processes ORDER BY 1", NULL,
                        &agenda->starts, err) &&
              query_run(db, "SELECT DISTINCT runtime FROM workers", NULL, &runtimes, err) &&
              query_run(db, "SELECT * FROM phrases", NULL, &report->phrases, err) &&
              query_run(db, "SELECT * FROM shared_words", NULL, &report->words, err) &&
              query_run(db, "SELECT * FROM nouns", NULL, &agenda->nouns, err) &&
              features_load(db, false, &agenda->features, err);
    grid_mask(&report->inputs, NULL);
    grid_mask(&report->problems, NULL);
    grid_mask(&report->processes, NULL);
    report->several_processes = grid_rows(&agenda->starts) > 1;
    report->several_runtimes = grid_rows(&runtimes) > 1;
    report->has_workers = grid_rows(&runtimes) > 0;
    grid_release(&runtimes);
    return ok;
}

static void work_through(struct runner *runner, bool builtin)
{
    struct agenda *agenda = runner->agenda;
    for (size_t i;
         runner->failed_at == NO_FAILURE && (i = agenda->next++) < agenda->analyzers.count;) {
        const struct analyzer *analyzer = agenda->analyzers.items[i];
        if (analyzer->is_builtin == builtin &&
            !run_analyzer(runner, analyzer, &agenda->report->sections.items[i]))
            runner->failed_at = i;
    }
}

/* Otherwise each query that tells a poll's story computes this view anew, for every stack. */
static bool store_stack_blame(sqlite3 *db, struct error *err)
{
    return query_execute(db,
                         "CREATE TEMP TABLE stack_blame AS SELECT * FROM main.stack_blame;"
                         "CREATE UNIQUE INDEX temp.blame_by_stack ON stack_blame (stack_id)",
                         err);
}

/* Each thread sets up its own connection, while the others are at work. */
static void work_on_builtins(void *runners, size_t index)
{
    struct runner *runner = (struct runner *)runners + index;
    struct model *model = runner->agenda->model;
    if (index > 0)
        runner->db = connect_to_model(model, runner->err);
    if (!runner->db || (model && !store_stack_blame(runner->db, runner->err)))
        runner->failed_at = 0;
    work_through(runner, true);
    if (index > 0)
        sqlite3_close(runner->db);
}

static bool run_agenda(struct agenda *agenda, sqlite3 *db, struct error *err)
{
    size_t count =
        agenda->model && sqlite3_threadsafe() ? MIN(thread_limit(), MOST_CONNECTIONS) : 1;
    struct error errors[MOST_CONNECTIONS];
    struct runner runners[MOST_CONNECTIONS] = {0};
    for (size_t i = 0; i < count; i++)
        runners[i] =
            (struct runner){i ? NULL : db, agenda, .err = &errors[i], .failed_at = NO_FAILURE};
    run_each(work_on_builtins, count, runners);
    /* The failure to report is the one that a single connection would have met. */
    struct runner *first = runners;
    for (size_t i = 1; i < count; i++)
        first = runners[i].failed_at < first->failed_at ? &runners[i] : first;
    /* A user's query may read a lazy column, and filling that changes the model. */
    agenda->next = 0;
    work_through(first, false);
    for (size_t i = 0; i < count; i++)
        VEC_RELEASE(runners[i].values);
    if (first->failed_at != NO_FAILURE)
        *err = *first->err;
    return first->failed_at == NO_FAILURE;
}

bool run_analyzers_on(sqlite3 *db, struct model *model, const analyzers *all, const params *shared,
                      struct report *report, struct error *err)
{
    struct agenda agenda = {.shared = shared, .model = model, .report = report};
    VEC_EACH (analyzer, *all) {
        if (!analyzer->skipped)
            VEC_ADD(agenda.analyzers, analyzer);
    }
    VEC_EXTEND(report->sections, agenda.analyzers.count);
    bool ok = describe_inputs(db, &agenda, err) && run_agenda(&agenda, db, err);
    report_merge_findings(report);
    VEC_RELEASE(agenda.analyzers);
    grid_release(&agenda.features);
    grid_release(&agenda.starts);
    grid_release(&agenda.nouns);
    known_secrets_release(&agenda.secrets);
    return ok;
}

bool run_analyzers(sqlite3 *db, const analyzers *all, const params *shared, struct report *report,
                   struct error *err)
{
    return run_analyzers_on(db, NULL, all, shared, report, err);
}

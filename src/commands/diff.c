/*
 * Boils each side down to its metrics, its findings and the rows of analyzers/diff/figures.sql.
 * Both sides go into the same tables, which the analyzers of analyzers/diff/ compare.
 */
#include "analysis/run.h"
#include "analysis/totals.h"
#include "base/embedded.h"
#include "commands/inputs.h"
#include "commands/reporting.h"
#include "dataset/connection.h"
#include "model/mask.h"

#include <string.h>

static bool insert_row(sqlite3 *db, const char *insert, params *values, struct error *err)
{
    struct grid none = {0};
    bool ok = query_run(db, insert, values, &none, err);
    VEC_RELEASE(*values);
    return ok;
}

/* There are several rows for each name in the trace, so the statement is compiled only once. */
static bool insert_rows(sqlite3 *db, const char *insert, const char *side, const struct grid *rows,
                        struct error *err)
{
    params values = {0};
    VEC_EACH (name, rows->columns)
        VEC_PUSH(values, *name);
    VEC_PUSH(values, "side", cell_text(side));
    sqlite3_stmt *statement = query_prepare(db, insert, &values, err);
    bool ok = statement;
    for (size_t row = 0; ok && row < grid_rows(rows); row++) {
        for (size_t column = 0; column < rows->columns.count; column++)
            values.items[column].value = *grid_cell(rows, row, column);
        ok = query_bind(statement, &values, err) &&
             (sqlite3_step(statement) == SQLITE_DONE || query_fail(db, err));
        sqlite3_reset(statement);
    }
    sqlite3_finalize(statement);
    VEC_RELEASE(values);
    return ok;
}

static bool insert_figures(sqlite3 *db, const char *side, sqlite3 *trace, struct error *err)
{
    struct grid figures = {0};
    bool ok =
        query_run(trace, embedded_file("analyzers/diff/figures.sql")->text, NULL, &figures, err) &&
        insert_rows(db,
                    "INSERT INTO figures VALUES (:side, :topic, :key, :label, :count, :amount, "
                    ":share_pct, :p50_ns, :p90_ns, :p99_ns)",
                    side, &figures, err);
    grid_release(&figures);
    return ok;
}

/* The metrics, and the names of the analyzers that had what they need. */
static bool insert_measured(sqlite3 *db, const char *side, const struct report *report,
                            struct error *err)
{
    struct grid metrics = {0}, measured = {0};
    report_list_metrics(report, &metrics);
    grid_add_column(&measured, "name");
    VEC_EACH (section, report->sections) {
        if (!section->unmeasured)
            grid_add_cell(&measured, cell_text(section->name));
    }
    bool ok =
        insert_rows(db,
                    "INSERT INTO figures (side, topic, key, amount) "
                    "VALUES (:side, 'metric', :name, :value)",
                    side, &metrics, err) &&
        insert_rows(db, "INSERT INTO figures (side, topic, key) VALUES (:side, 'analyzer', :name)",
                    side, &measured, err);
    grid_release(&metrics);
    grid_release(&measured);
    return ok;
}

static void add_without_line_numbers(struct buf *out, const char *text)
{
    while (*text) {
        size_t digits = *text == ':' ? strspn(text + 1, "0123456789") : 0;
        if (digits == 0)
            buf_add_char(out, *text);
        text += 1 + digits;
    }
}

static bool insert_finding(sqlite3 *db, const char *side, const struct cause *cause,
                           const struct finding *finding, struct error *err)
{
    bool leads = finding == cause->findings.items[0];
    struct buf outline = {0};
    params values = {0};
    add_without_line_numbers(&outline, finding->identity);
    VEC_PUSH(values, "side", cell_text(side));
    VEC_PUSH(values, "identity", cell_text(finding->identity));
    VEC_PUSH(values, "outline", cell_text(buf_string(&outline)));
    VEC_PUSH(values, "leads", cell_integer(leads));
    VEC_PUSH(values, "analyzer", cell_text(finding->analyzer));
    VEC_PUSH(values, "rule", cell_text(finding->rule));
    VEC_PUSH(values, "severity", cell_text(severity_names[cause->severity]));
    VEC_PUSH(values, "lost_ns", cell_number(leads ? cause->lost_ns : finding_lost_ns(finding)));
    VEC_PUSH(values, "message", cell_text(cause->message));
    VEC_PUSH(values, "place", cell_text(finding->place));
    VEC_PUSH(values, "culprit", cell_text(finding->culprit_place));
    bool ok = insert_row(db,
                         "INSERT INTO findings VALUES (:side, :identity, :outline, :leads, "
                         ":analyzer, :rule, :severity, :lost_ns, :message, :place, :culprit)",
                         &values, err);
    buf_release(&outline);
    return ok;
}

static bool insert_findings(sqlite3 *db, const char *side, const struct report *report,
                            struct error *err)
{
    VEC_EACH (cause, report->causes) {
        VEC_EACH (finding, cause->findings) {
            if (!insert_finding(db, side, cause, *finding, err))
                return false;
        }
    }
    return true;
}

static bool add_side(struct invocation *invocation, size_t operand, sqlite3 *db,
                     const params *shared, struct flames *flames, struct error *err)
{
    const char *side = operand == 0 ? "before" : "after";
    struct dataset_request request = {&invocation->arguments.operands.items[operand], 1,
                                      .unread =
                                          analyzers_unread_data(&invocation->config.analyzers)};
    struct dataset dataset;
    struct view *view = &dataset.view;
    struct report report = {.omits_evidence = true};
    bool ok = dataset_open(&dataset, invocation, request, err) &&
              run_analyzers_on(view->db, &view->model, &invocation->config.analyzers, shared,
                               &report, err) &&
              query_execute(db, "BEGIN", err) && insert_measured(db, side, &report, err) &&
              insert_findings(db, side, &report, err) && insert_figures(db, side, view->db, err) &&
              query_execute(db, "COMMIT", err);
    if (ok && invocation_writes(invocation, FORMAT_HTML)) {
        model_mask_names(&view->model);
        flames_add_side(flames, &view->model,
                        profile_waiting_in_time(&view->model, &(struct histories){0}));
    }
    report_release(&report);
    dataset_release(&dataset);
    return ok;
}

static bool compare(sqlite3 *db, analyzers *comparisons, const params *shared,
                    struct report *report, struct error *err)
{
    if (!query_execute(db, embedded_file("analyzers/diff/judge.sql")->text, err) ||
        !query_execute(db, embedded_file("analyzers/diff/wording.sql")->text, err) ||
        !analyzers_add_builtin(comparisons, "analyzers/diff/", err) ||
        !run_analyzers(db, comparisons, shared, report, err))
        return false;
    report->verdict = grid_get(&report->sections.items[0].metrics, 0, "outcome").text;
    return true;
}

/* The page's graphs compare the runs as the verdict does. */
static bool prepare_page(sqlite3 *db, struct report *report, struct flames *flames,
                         struct error *err)
{
    struct grid lengths = {0};
    report_count_cut_rows(report, db);
    bool ok = query_run(db, "SELECT is_batch FROM lengths", NULL, &lengths, err);
    flames->compares_totals = ok && grid_get(&lengths, 0, "is_batch").integer;
    grid_release(&lengths);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    if (invocation->arguments.operands.count != 2)
        return FAIL(err, STATUS_USAGE,
                    "give two inputs, BEFORE and AFTER; either may be a directory");
    struct model empty = {0};
    analyzers comparisons = {0};
    struct pictures pictures = {0};
    struct report report = {.is_story = true};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(option_given(&invocation->arguments, OPTION_VERBOSE)));
    sqlite3 *db = connect_to_model(&empty, err);
    bool ok = db && query_execute(db, embedded_file("analyzers/diff/compare.sql")->text, err) &&
              add_side(invocation, 0, db, &shared, &pictures.flames, err) &&
              add_side(invocation, 1, db, &shared, &pictures.flames, err) &&
              compare(db, &comparisons, &shared, &report, err);
    if (ok && invocation_writes(invocation, FORMAT_HTML))
        ok = prepare_page(db, &report, &pictures.flames, err);
    ok = ok && write_report(invocation, &report, &pictures, err);
    pictures_release(&pictures);
    report_release(&report);
    analyzers_release(&comparisons);
    sqlite3_close(db);
    VEC_RELEASE(shared);
    return ok;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "say whether a run is worse than another, and why",
    .usage = "BEFORE AFTER",
    .examples = "t9 diff main.bin branch.bin\n"
                "t9 diff before/ after/ --from 2s --format markdown\n"
                "t9 diff main.bin branch.bin --format html -o diff.html\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | OPTION(FROM) | OPTION(TO) | OPTION(REPORT) |
               OPTION(SET) | OPTION(VERBOSE),
    .formats = (const char *const[]){"text", "json", "markdown", "html", NULL},
    .run = run,
};

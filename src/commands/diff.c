/*
 * Boils each side down to figures: its metrics, and the rows of analyzers/diff/figures.sql.
 * Both sets go into one table, which the analyzers of analyzers/diff/ compare.
 */
#include "analysis/run.h"
#include "base/embedded.h"
#include "commands/inputs.h"
#include "commands/reporting.h"
#include "model/mask.h"
#include "sql/connection.h"

static bool insert_figures(sqlite3 *db, const char *insert, const char *side,
                           const struct grid *rows, struct error *err)
{
    params values = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < grid_rows(rows); row++) {
        struct grid none = {0};
        values.count = 0;
        VEC_PUSH(values, "side", cell_text(side));
        for (size_t column = 0; column < rows->columns.count; column++)
            VEC_PUSH(values, rows->columns.items[column], *grid_cell(rows, row, column));
        ok = query_run(db, insert, &values, &none, err);
    }
    VEC_RELEASE(values);
    return ok;
}

static bool add_side(struct invocation *invocation, size_t operand, sqlite3 *db,
                     const params *shared, struct flames *flames, struct error *err)
{
    const char *side = operand == 0 ? "before" : "after";
    struct dataset_request request = {&invocation->arguments.operands.items[operand], 1,
                                      .unread =
                                          analyzers_unread_data(&invocation->config.analyzers)};
    struct dataset dataset;
    struct report report = {0};
    struct grid metrics = {0}, figures = {0};
    bool ok = dataset_open(&dataset, invocation, request, err) &&
              run_analyzers(dataset.view.db, &invocation->config.analyzers, shared, &report, err) &&
              query_run(dataset.view.db, embedded_file("analyzers/diff/figures.sql")->text, NULL,
                        &figures, err);
    if (ok)
        report_list_metrics(&report, &metrics);
    if (ok && invocation_writes(invocation, FORMAT_HTML)) {
        model_mask_names(&dataset.view.model);
        flames_add_side(flames, &dataset.view.model);
    }
    ok = ok &&
         insert_figures(db,
                        "INSERT INTO figures (side, topic, key, amount) VALUES (:side, 'metric', "
                        ":name, :value)",
                        side, &metrics, err) &&
         insert_figures(db,
                        "INSERT INTO figures VALUES (:side, :topic, :key, :label, :count, :amount, "
                        ":p50_ns, :p99_ns)",
                        side, &figures, err);
    grid_release(&metrics);
    grid_release(&figures);
    report_release(&report);
    dataset_release(&dataset);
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
              analyzers_add_builtin(&comparisons, "analyzers/diff/", err) &&
              run_analyzers(db, &comparisons, &shared, &report, err) &&
              write_report(invocation, &report, &pictures, err);
    flames_release(&pictures.flames);
    report_release(&report);
    analyzers_release(&comparisons);
    sqlite3_close(db);
    VEC_RELEASE(shared);
    return ok;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "show what changed between two runs",
    .usage = "BEFORE AFTER",
    .examples = "t9 diff main.bin branch.bin\n"
                "t9 diff before/ after/ --from 2s --format markdown\n"
                "t9 diff main.bin branch.bin --format html -o diff.html\n",
    .options = OUTPUT_OPTIONS | INPUT_OPTIONS | OPTION(FROM) | OPTION(TO) | OPTION(REPORT) |
               OPTION(SET) | OPTION(VERBOSE),
    .formats = (const char *const[]){"text", "json", "markdown", "html", NULL},
    .run = run,
};

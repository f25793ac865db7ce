#include "commands/fleet_report.h"

#include "analysis/mask.h"
#include "analysis/run.h"
#include "analysis/totals.h"
#include "base/embedded.h"
#include "commands/reporting.h"
#include "containers/sort.h"
#include "gate/stats.h"
#include "sql/functions.h"
#include "text/shell.h"
#include "text/units.h"
#include "wording/wording.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define FOLDER "analyzers/fleet/"

/* More degrees of freedom take longer to sum, and hardly narrow the tail. */
enum { MOST_DEGREES = 200 };

/* student_tail(t, degrees) */
static void call_student_tail(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    double degrees = fmin(sqlite3_value_double(argv[1]), MOST_DEGREES);
    if (!sql_is_null(argv[0]) && degrees >= 1)
        sqlite3_result_double(context,
                              student_tail(sqlite3_value_double(argv[0]), (size_t)degrees));
}

/* binomial_tail(hits, tries, chance) */
static void call_binomial_tail(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    sqlite3_result_double(context, binomial_tail(sqlite3_value_double(argv[0]),
                                                 sqlite3_value_double(argv[1]),
                                                 sqlite3_value_double(argv[2])));
}

/* utc(ns): a time of day, to the second. */
static void call_utc(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    time_t seconds = sqlite3_value_int64(argv[0]) / SECOND;
    struct tm parts;
    char text[sizeof "2000-01-01 00:00:00 UTC"];
    if (!sql_is_null(argv[0]) && gmtime_r(&seconds, &parts) &&
        strftime(text, sizeof text, "%F %T UTC", &parts))
        sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
}

/* shell_word(text) */
static void call_shell_word(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const char *text = (const char *)sqlite3_value_text(argv[0]);
    if (!text)
        return;
    struct buf word = {0};
    shell_add_word(&word, text);
    sqlite3_result_text(context, buf_string(&word), -1, SQLITE_TRANSIENT);
    buf_release(&word);
}

bool fleet_report_equip(sqlite3 *db, struct error *err)
{
    static const struct sql_function functions[] = {
        {"student_tail", 2, call_student_tail, NULL},
        {"binomial_tail", 3, call_binomial_tail, NULL},
        {"utc", 1, call_utc, NULL},
        {"shell_word", 1, call_shell_word, NULL},
    };
    return (functions_register(db) && wording_register_values(db) && wording_register_charts(db) &&
            sql_functions_add(db, functions, COUNT_OF(functions), NULL)) ||
           query_fail(db, err);
}

/* Puts the key of --by, if there is one, into the table `asked`. */
static bool ask_for_groups(sqlite3 *db, const params *shared, struct error *err)
{
    struct grid unknown = {0};
    bool ok = query_run(db,
                        "CREATE TEMP TABLE asked AS SELECT :by AS key WHERE :by IS NOT NULL;"
                        "SELECT key, (SELECT ifnull(group_concat(key, ', '), 'none') FROM"
                        "  (SELECT DISTINCT key FROM run_labels ORDER BY key LIMIT 40))"
                        " FROM asked WHERE key NOT IN (SELECT key FROM run_labels)",
                        shared, &unknown, err);
    if (ok && grid_rows(&unknown) > 0)
        ok = FAIL(err, STATUS_USAGE, "--by: no process has the label '%s'; the labels are: %s",
                  grid_cell(&unknown, 0, 0)->text, grid_cell(&unknown, 0, 1)->text);
    grid_release(&unknown);
    return ok;
}

static bool run_script(sqlite3 *db, const char *path, struct error *err)
{
    return query_execute(db, embedded_file(path)->text, err);
}

static bool list(sqlite3 *db, const char *query, struct grid *rows, struct error *err)
{
    bool ok = query_run(db, query, NULL, rows, err);
    grid_mask(rows, NULL);
    return ok;
}

static int by_arrival(const void *a, const void *b)
{
    return COMPARE(((const struct cause *)a)->arrival, ((const struct cause *)b)->arrival);
}

/* Hosts and groups come first, and then causes by the time lost, whatever their severity. */
static void keep_analyzers_order(struct report *report)
{
    if (report->causes.count > 1)
        qsort(report->causes.items, report->causes.count, sizeof(struct cause), by_arrival);
}

bool fleet_report(const struct invocation *invocation, sqlite3 *db, struct error *err)
{
    analyzers all = {0};
    struct report report = {0};
    struct pictures pictures = {0};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(option_given(&invocation->arguments, OPTION_VERBOSE)));
    VEC_PUSH(shared, "by", cell_text(option_value(&invocation->arguments, OPTION_BY)));
    bool ok =
        fleet_report_equip(db, err) && ask_for_groups(db, &shared, err) &&
        run_script(db, FOLDER "figures.sql", err) && run_script(db, FOLDER "compare.sql", err) &&
        run_script(db, FOLDER "wording.sql", err) && run_script(db, FOLDER "contrast.sql", err) &&
        analyzers_add_builtin(&all, FOLDER, err) &&
        run_analyzers_without_model(db, &all, &shared, &report, err) &&
        list(db, "SELECT path, kind, count, message FROM problems ORDER BY 1, 2, 4, run_id",
             &report.problems, err);
    if (ok && invocation_writes(invocation, FORMAT_HTML)) {
        ok = list(db, embedded_file(FOLDER "heat.sql")->text, &pictures.heat, err);
        report_count_cut_rows(&report, db);
    }
    keep_analyzers_order(&report);
    ok = ok && write_report(invocation, &report, &pictures, err);
    pictures_release(&pictures);
    report_release(&report);
    analyzers_release(&all);
    VEC_RELEASE(shared);
    return ok;
}

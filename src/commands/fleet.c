#include "commands/fleet_report.h"
#include "commands/inputs.h"
#include "commands/overwrite.h"
#include "commands/resources.h"
#include "fleet/pool.h"
#include "fleet/settings.h"
#include "fleet/store.h"

#include <sys/stat.h>

static bool find_files(struct plan *plan, const struct arguments *arguments, struct error *err)
{
    if (arguments->operands.count == 0)
        return FAIL(err, STATUS_USAGE, "no input; name traces, directories or fleet databases");
    const char *origin = option_value(arguments, OPTION_ORIGIN), *url = NULL;
    char *folder = origin ? option_split(OPTION_ORIGIN, origin, &url, err) : NULL;
    bool ok =
        !origin ||
        (folder && (plan_set_origin(plan, folder, url, err) || option_blame(OPTION_ORIGIN, err)));
    mem_free(folder);
    return ok && plan_find_files(plan, arguments->operands.items, arguments->operands.count, err);
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool merge_databases(const struct plan *plan, sqlite3 *db, const char *own_path,
                            struct error *err)
{
    VEC_EACH (path, plan->databases) {
        if (!are_one_file(*path, own_path) && !store_merge_file(db, *path, err))
            return false;
    }
    return true;
}

/* A database that is only merged or reported on keeps its settings, unless others are given. */
static bool plan_work(struct plan *plan, sqlite3 *db, const struct invocation *invocation,
                      const char *settings, struct error *err)
{
    if (!store_check_settings(db, settings, err))
        return err->status == STATUS_USAGE && plan->files.count == 0 && !*settings;
    bool has_merged = plan->databases.count > (invocation->database || plan->files.count ? 0 : 1);
    return plan_recall_files(plan, db, has_merged, err) && plan_batches(plan, db, err);
}

static bool report_problems(sqlite3 *db, bool strict, struct error *err)
{
    struct grid rows = {0};
    params values = {0};
    VEC_PUSH(values, "most", cell_integer(MOST_WARNINGS));
    bool ok = query_run(db,
                        "SELECT path, message, count(*) OVER () AS total FROM problems"
                        " WHERE run_id = 0 OR problem_is(kind, 'damage')"
                        " ORDER BY run_id != 0, path, message LIMIT :most + 1",
                        &values, &rows, err);
    VEC_RELEASE(values);
    for (size_t row = 0; ok && row < grid_rows(&rows); row++) {
        const char *path = grid_get(&rows, row, "path").text;
        const char *message = grid_get(&rows, row, "message").text;
        if (strict)
            ok = FAIL(err, STATUS_IO, "%s: damaged input: %s", path, message);
        else
            warn_of_problem(path, message, row, (size_t)grid_get(&rows, row, "total").integer);
    }
    grid_release(&rows);
    return ok;
}

static bool require_runs(sqlite3 *db, const char *input, struct error *err)
{
    struct grid rows = {0};
    bool ok = query_run(db, "SELECT 1 FROM runs LIMIT 1", NULL, &rows, err) &&
              (grid_rows(&rows) > 0 || FAIL(err, STATUS_IO, "%s: no trace could be read", input));
    grid_release(&rows);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    const struct arguments *arguments = &invocation->arguments;
    struct plan plan = {0};
    struct buf description = {0};
    settings_describe(&description, &invocation->config);
    struct summary_settings settings = {&invocation->config, buf_string(&description),
                                        .names = &plan.strings};
    /* Children must not inherit spilled memory, which is shared. */
    size_t budget = resources_memory_budget();
    mem_set_budget(SIZE_MAX);
    bool ok =
        read_options_parse(arguments, &settings.options, err) && find_files(&plan, arguments, err);
    sqlite3 *db = ok ? store_open_for_merging(invocation->database, err) : NULL;
    /* Check for overwrites again, since a --report may name the database that now exists. */
    ok = db && check_overwrites(invocation, &fleet_command, err) &&
         plan_lend_functions(&plan, db, err) &&
         merge_databases(&plan, db, invocation->database, err) &&
         plan_work(&plan, db, invocation, settings.description, err) &&
         summarize_plan(&plan, &settings, budget, db, err) && store_tidy(db, err);
    if (db) {
        plan_take_back_functions(db);
        store_settle(db);
    }
    plan_release(&plan);
    buf_release(&description);
    memory_budget_apply(budget);
    ok = ok && store_equip(db, err) &&
         report_problems(db, option_given(arguments, OPTION_STRICT), err) &&
         require_runs(db, arguments->operands.items[0], err) && fleet_report(invocation, db, err);
    sqlite3_close(db);
    return ok;
}

const struct command fleet_command = {
    .name = "fleet",
    .summary = "summarize the traces of many hosts, and compare them",
    .usage = "INPUT...",
    .examples = "t9 fleet traces/\n"
                "t9 fleet traces/ -o fleet.db\n"
                "t9 fleet fleet.db --format html -o fleet.html\n",
    .options = OUTPUT_OPTIONS | (INPUT_OPTIONS & ~OPTION(SAMPLE)) | FLEET_REPORT_OPTIONS |
               OPTION(SET) | OPTION(ORIGIN),
    .formats = (const char *const[]){"text", "json", "markdown", "html", NULL},
    .saves_database = true,
    .run = run,
};

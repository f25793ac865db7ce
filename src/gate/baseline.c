/* SQLite parses the JSON, because it keeps 64-bit integers exact and is linked anyway. */
#include "gate/baseline.h"

#include "sql/functions.h"
#include "sql/query.h"
#include "text/text.h"

#include <string.h>

enum { JSON_VERSION = 1 };

struct document {
    sqlite3 *db;
    params values; /* :json and :key */
    int64_t processes;
    struct grid conditions; /* empty if the baseline has none, as in the first release */
};

static bool check_document(struct document *document, struct error *err)
{
    static const char query[] =
        "SELECT json_extract(:json, '$.version'), json_type(:json, '$.metrics') = 'object',"
        " ifnull(json_extract(:json, '$.runs'), json_array_length(:json, '$.processes'))";
    struct grid facts = {0};
    bool ok = query_run(document->db, query, &document->values, &facts, err) ||
              FAIL(err, STATUS_IO, "not valid JSON; the file may be cut");
    if (ok && (!grid_cell(&facts, 0, 0)->integer || !grid_cell(&facts, 0, 1)->integer))
        ok = FAIL(err, STATUS_IO, "JSON, but not from 't9 analyze' or 't9 gate'");
    if (ok && grid_cell(&facts, 0, 0)->integer > JSON_VERSION)
        ok = FAIL(err, STATUS_IO, "written by a newer t9, in a later version of the format");
    document->processes = ok ? grid_cell(&facts, 0, 2)->integer : 0;
    grid_release(&facts);
    return ok;
}

static bool check_intact(struct document *document, struct error *err)
{
    static const char query[] =
        "SELECT 1 WHERE json_extract(:json, '$.measured_with.damaged')"
        " OR EXISTS (SELECT 1 FROM json_each(:json, '$.problems')"
        " WHERE problem_is(value ->> 'kind', 'omission') OR value ->> 'kind' = 'sampled')";
    struct grid damage = {0};
    bool ok = query_run(document->db, query, &document->values, &damage, err) &&
              (grid_rows(&damage) == 0 ||
               FAIL(err, STATUS_USAGE,
                    "the baseline was made from damaged or sampled input; make it again, or add "
                    "--allow-damaged"));
    grid_release(&damage);
    return ok;
}

static bool load_conditions(struct document *document, struct error *err)
{
    static const char query[] = "SELECT key, value FROM json_each(:json, '$.measured_with')"
                                " WHERE typeof(key) = 'text' AND key != 'damaged'";
    return query_run(document->db, query, &document->values, &document->conditions, err);
}

/*
 * Whether a condition of measuring affects a budget. One named "analyzer.setting" affects that
 * analyzer's metrics and all counts of findings. One with no dot affects every budget.
 */
static bool bears_on(const char *condition, const struct budget *budget)
{
    size_t length = strcspn(condition, ".");
    return !condition[length] || budget->kind == BUDGET_FINDINGS ||
           (budget->metric && strncmp(condition, budget->metric, length + 1) == 0);
}

static bool check_conditions(const struct grid *then, const struct grid *now,
                             const struct budget *budget, struct error *err)
{
    for (size_t i = 0; i < grid_rows(then); i++) {
        const char *name = grid_cell(then, i, 0)->text;
        for (size_t j = 0; bears_on(name, budget) && j < grid_rows(now); j++) {
            const char *before = grid_cell(then, i, 1)->text, *after = grid_cell(now, j, 1)->text;
            if (text_equal(name, grid_cell(now, j, 0)->text) && text_compare(before, after) != 0)
                return FAIL(err, STATUS_USAGE,
                            "the baseline was measured another way: %s was %s, and is now %s; use "
                            "the same, or make the baseline again",
                            name, before ? before : "not set", after ? after : "not set");
        }
    }
    return true;
}

/* Sets *found if there is a row. A NULL value means that the run did not measure the budget. */
static bool add_runs(struct document *document, const char *query, struct result *result,
                     bool *found, struct error *err)
{
    struct grid values = {0};
    bool ok = query_run(document->db, query, &document->values, &values, err);
    *found = grid_rows(&values) > 0;
    for (size_t row = 0; row < grid_rows(&values); row++) {
        const struct cell *value = grid_cell(&values, row, 0);
        if (cell_is_number(*value))
            runs_add(&result->baseline_runs, grid_cell(&values, row, 1)->text, value->real);
    }
    grid_release(&values);
    return ok;
}

/* Whether the metric over several runs together can stand for the metric of one run. */
static bool survives_pooling(const char *metric)
{
    return text_ends_with(metric, "_pct") || strstr(metric, ".p50_") || strstr(metric, ".p99_");
}

static bool add_result(struct document *document, struct result *result, struct error *err)
{
    static const char from_gate[] =
        "SELECT run.value, json_extract(budget.value, printf('$.programs[%d]', run.key))"
        " FROM (SELECT value FROM json_each(:json, '$.budgets')"
        " WHERE json_extract(value, '$.key') = :key LIMIT 1) budget"
        " LEFT JOIN json_each(budget.value, '$.runs') run";
    static const char from_metrics[] =
        "SELECT value, NULL FROM json_each(:json, '$.metrics') WHERE key = :key";
    const struct budget *budget = result->budget;
    bool found;
    document->values.items[1].value = cell_text(budget->key);
    if (!add_runs(document, from_gate, result, &found, err))
        return false;
    if (found)
        return true;
    if (!add_runs(document, from_metrics, result, &found, err))
        return false;
    if (!found)
        return FAIL(err, STATUS_USAGE,
                    "the baseline has no value for '%s'; use a trace, or the JSON of a gate that "
                    "had this budget",
                    budget->name);
    result->baseline_is_pooled |= document->processes > 1;
    return document->processes <= 1 || survives_pooling(budget->key) ||
           FAIL(err, STATUS_USAGE,
                "the baseline pools %s over several runs; use the traces, or the JSON of a gate "
                "that had this budget",
                budget->key);
}

bool baseline_add_json(struct gate *gate, const char *path, const char *json, bool allows_damage,
                       struct error *err)
{
    struct document document = {0};
    VEC_PUSH(document.values, "json", cell_text(json));
    VEC_PUSH(document.values, .name = "key");
    bool ok =
        ((sqlite3_open(":memory:", &document.db) == SQLITE_OK && functions_register(document.db)) ||
         query_fail(document.db, err)) &&
        check_document(&document, err) && (allows_damage || check_intact(&document, err)) &&
        load_conditions(&document, err);
    VEC_EACH (result, gate->results) {
        if (ok && result->budget->max_increase.node)
            ok = check_conditions(&document.conditions, &gate->conditions, result->budget, err) &&
                 add_result(&document, result, err);
    }
    grid_release(&document.conditions);
    sqlite3_close(document.db);
    VEC_RELEASE(document.values);
    return ok || FAIL_IN(err, "%s", path);
}

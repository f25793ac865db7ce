/* SQLite parses the JSON: it keeps 64-bit integers exact, and is here anyway. */
#include "gate/baseline.h"

#include "base/text.h"
#include "sql/query.h"

#include <string.h>

enum { JSON_VERSION = 1 };

struct document {
    sqlite3 *db;
    params values; /* :json and :key */
    int64_t processes;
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

/* Sets *found if there is a row. A NULL value is a run that did not measure it. */
static bool add_runs(struct document *document, const char *query, struct result *result,
                     bool *found, struct error *err)
{
    struct grid values = {0};
    bool ok = query_run(document->db, query, &document->values, &values, err);
    *found = grid_rows(&values) > 0;
    VEC_EACH (value, values.cells) {
        if (cell_is_number(*value))
            VEC_ADD(result->baseline_runs, value->real);
    }
    grid_release(&values);
    return ok;
}

/* Whether the metric of several runs together can stand for that of one. */
static bool survives_pooling(const char *metric)
{
    return text_ends_with(metric, "_pct") || strstr(metric, ".p50_") || strstr(metric, ".p99_");
}

static bool add_result(struct document *document, struct result *result, struct error *err)
{
    static const char from_gate[] =
        "SELECT run.value FROM (SELECT value FROM json_each(:json, '$.budgets')"
        " WHERE json_extract(value, '$.key') = :key LIMIT 1) budget"
        " LEFT JOIN json_each(budget.value, '$.runs') run";
    static const char from_metrics[] =
        "SELECT value FROM json_each(:json, '$.metrics') WHERE key = :key";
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
    return document->processes <= 1 || survives_pooling(budget->key) ||
           FAIL(err, STATUS_USAGE,
                "the baseline pools %s over several runs; use the traces, or the JSON of a gate "
                "that had this budget",
                budget->key);
}

bool baseline_add_json(struct gate *gate, const char *path, const char *json, struct error *err)
{
    struct document document = {0};
    VEC_PUSH(document.values, "json", cell_text(json));
    VEC_PUSH(document.values, .name = "key");
    bool ok =
        (sqlite3_open(":memory:", &document.db) == SQLITE_OK || query_fail(document.db, err)) &&
        check_document(&document, err);
    VEC_EACH (result, gate->results)
        ok = ok && (!result->budget->max_increase.node || add_result(&document, result, err));
    sqlite3_close(document.db);
    VEC_RELEASE(document.values);
    return ok || FAIL_IN(err, "%s", path);
}

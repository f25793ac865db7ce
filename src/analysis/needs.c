#include "analysis/needs.h"

#include "containers/buf.h"
#include "text/text.h"

enum { FEATURE_NAME, FEATURE_RECORDED, FEATURE_REMEDY };

bool features_load(sqlite3 *db, bool of_all, struct grid *features, struct error *err)
{
    static const char query[] =
        "SELECT feature, sum(remedy IS NULL) >= max(1, :of_all * (SELECT count(*) FROM processes)),"
        " min(remedy) FROM (SELECT feature, NULL AS remedy FROM recorded"
        " UNION ALL SELECT feature, remedy FROM not_recorded) GROUP BY feature";
    params values = {0};
    VEC_PUSH(values, "of_all", cell_integer(of_all));
    bool ok = query_run(db, query, &values, features, err);
    VEC_RELEASE(values);
    return ok;
}

static struct cell feature_cell(const struct grid *features, const char *name, size_t column)
{
    for (size_t row = 0; row < grid_rows(features); row++) {
        if (text_equal(grid_cell(features, row, FEATURE_NAME)->text, name))
            return *grid_cell(features, row, column);
    }
    return (struct cell){0};
}

static bool is_recorded(const struct grid *features, const struct yaml_entry *need)
{
    return feature_cell(features, need->value->text, FEATURE_RECORDED).integer;
}

static struct verdict missing(const struct grid *features, const struct yaml_entry *need)
{
    const char *remedy = feature_cell(features, need->value->text, FEATURE_REMEDY).text;
    struct buf reason = {0};
    buf_printf(&reason, "no %s recorded; %s", need->value->text,
               remedy ? remedy : "this kind of input has none");
    return (struct verdict){buf_detach(&reason), remedy != NULL};
}

struct verdict needs_check(const struct grid *features, const struct yaml *all,
                           const struct yaml *any)
{
    const struct yaml_entry *first_missing = NULL;
    VEC_EACH (need, all->entries) {
        if (is_recorded(features, need))
            continue;
        /* If one feature can never be recorded, advice on recording the others is no help. */
        if (!feature_cell(features, need->value->text, FEATURE_REMEDY).text)
            return missing(features, need);
        if (!first_missing)
            first_missing = need;
    }
    if (first_missing)
        return missing(features, first_missing);
    VEC_EACH (need, any->entries) {
        if (is_recorded(features, need))
            return (struct verdict){.applies = true};
    }
    return any->entries.count ? missing(features, any->entries.items)
                              : (struct verdict){.applies = true};
}

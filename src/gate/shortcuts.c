#include "gate/shortcuts.h"

#include "containers/buf.h"
#include "text/secrets.h"
#include "text/text.h"

#include <string.h>

static const char spans_named[] =
    "count(dur_ns) AS observations FROM spans WHERE name = :name HAVING count(dur_ns) > 0";

/* The analyzer leaves out a process's unserved kind if another process served that kind. */
static const char requests_of_kind[] =
    "count(*) AS observations FROM requests WHERE kind = :name HAVING count(*) > 0"
    " AND (SELECT count(DISTINCT is_served) FROM request_kinds WHERE kind = :name) = 1";

/* With one process, a rollup has the figures under the metrics' names, and no rows need be read. */
static const char rolled_up_spans[] =
    "SELECT * FROM duration_stats WHERE measure = 'span' AND per = 'name' AND name = :name";
static const char rolled_up_requests[] =
    "SELECT *, requests AS count FROM request_kinds WHERE kind = :name";

static const struct shortcut {
    const char *metric, *value, *rows;
} shortcuts[] = {
    {"spans.count", "count(dur_ns)", spans_named},
    {"spans.p50_ns", "quantile(dur_ns, 0.5)", spans_named},
    {"spans.p99_ns", "quantile(dur_ns, 0.99)", spans_named},
    {"spans.max_ns", "max(dur_ns)", spans_named},
    {"requests.count", "count(*)", requests_of_kind},
    {"requests.p50_ns", "quantile(dur_ns, 0.5) FILTER (WHERE outcome != 'open')", requests_of_kind},
    {"requests.p90_ns", "quantile(dur_ns, 0.9) FILTER (WHERE outcome != 'open')", requests_of_kind},
    {"requests.p99_ns", "quantile(dur_ns, 0.99) FILTER (WHERE outcome != 'open')",
     requests_of_kind},
    {"requests.max_ns", "max(dur_ns)", requests_of_kind},
};

bool kinds_stand_alone(const struct model *model)
{
    VEC_EACH (process, model->processes) {
        bool has_all_waits = process->preemptive == 1 && process->polls_inferred != 1;
        if (process->shares_workers == 1 ||
            !(has_all_waits || model_has_recorded(model, process->process_id, "spans")))
            return false;
    }
    return true;
}

char *shortcut_query(const struct budget *budget, const char **name)
{
    const struct shortcut *shortcut = shortcuts;
    while (shortcut < shortcuts + COUNT_OF(shortcuts) &&
           !text_equal(shortcut->metric, budget->metric))
        shortcut++;
    if (shortcut == shortcuts + COUNT_OF(shortcuts) || !budget->analyzer->is_builtin)
        return NULL;
    struct selection wider = budget->scope;
    const char **selector = shortcut->rows == spans_named ? &wider.span : &wider.kind;
    *name = *selector;
    *selector = NULL;
    /* A masked name stands for several. */
    if (!*name || strstr(*name, SECRET_MASK) || !selection_is_everything(&wider))
        return NULL;
    struct buf query = {0};
    buf_printf(
        &query,
        "SELECT %s, count AS observations FROM (%s)"
        " WHERE process_id IS NOT NULL AND count > 0 AND (SELECT count(*) FROM processes) = 1"
        " UNION ALL SELECT %s, %s LIMIT 1",
        strchr(shortcut->metric, '.') + 1,
        shortcut->rows == spans_named ? rolled_up_spans : rolled_up_requests, shortcut->value,
        shortcut->rows);
    return buf_detach(&query);
}

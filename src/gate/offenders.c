/* What made a budget break. */
#include "analysis/mask.h"
#include "analysis/sentences.h"
#include "dataset/connection.h"
#include "gate/measure.h"
#include "gate/sources.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_OFFENDERS = 3 };

static char *copy_or_null(const char *text)
{
    return text ? mem_copy_string(text) : NULL;
}

static void add_offender(struct result *result, const char *message, const char *place,
                         const char *file, struct cell line)
{
    if (message && result->offenders.count < MOST_OFFENDERS)
        VEC_PUSH(result->offenders, mem_copy_string(message), copy_or_null(place),
                 copy_or_null(file), line.integer);
}

static void add_withheld_offender(struct result *result, const char *source)
{
    struct buf message = {0};
    buf_printf(&message, "What %s found is left out: it reads fields, which a gate never prints.",
               source);
    add_offender(result, message.data, NULL, NULL, (struct cell){0});
    buf_release(&message);
}

/*
 * A limit on a maximum or a percentile applies to single durations, so a duration under the limit
 * is not an offender.
 */
static bool is_within_limit(const struct budget *budget, struct cell dur_ns)
{
    const char *name = budget->metric ? strrchr(budget->metric, '.') : NULL;
    bool limits_each = name && (text_equal(name, ".max_ns") ||
                                (name[1] == 'p' && isdigit((unsigned char)name[2])));
    return limits_each && budget->max.node && cell_is_number(dur_ns) &&
           dur_ns.real <= budget->max.value;
}

static bool word_offenders(struct meter *meter, struct result *result, const struct grid *rows)
{
    const struct analyzer *analyzer = result->budget->analyzer;
    const struct vocabulary *vocabulary = connection_vocabulary(meter->view->db, meter->err);
    struct row_facts facts = {rows, .messages = analyzer ? analyzer->messages : &yaml_nothing,
                              .vocabulary = vocabulary, .adviser = vocabulary};
    text_pool pool = {0};
    bool ok = vocabulary;
    for (; ok && facts.row < grid_rows(rows); facts.row++) {
        struct finding offender = {0};
        if (facts.row > 0 && is_within_limit(result->budget, row_fact(&facts, "dur_ns")))
            continue;
        ok = word_finding(&offender, &facts, &pool, meter->err);
        add_offender(result, offender.message, offender.place, offender.file, offender.line);
    }
    text_pool_release(&pool);
    return ok;
}

/* Masks the rows as for a user's analyzer, since the query may separate a secret from its key. */
static bool mask_rows(struct meter *meter, const struct yaml *query, struct grid *rows)
{
    struct known_secrets known = {0};
    bool ok = known_secrets_load(&known, meter->view->db, query->text, meter->err);
    grid_mask(rows, &known);
    known_secrets_release(&known);
    return ok;
}

static bool ask_for_offenders(struct meter *meter, struct result *result, const struct yaml *query)
{
    struct grid rows = {0};
    bool reads_fields = false;
    connection_watch_fields(meter->view->db, &reads_fields);
    bool ok = meter_ask(meter, result->budget, query, &rows);
    connection_watch_fields(meter->view->db, NULL);
    if (reads_fields && grid_rows(&rows) > 0) {
        add_withheld_offender(result, "the query of offenders");
        grid_clear_rows(&rows);
    }
    query_note_recorded_ids(meter->view->db, &rows);
    ok = ok && mask_rows(meter, query, &rows) &&
         (word_offenders(meter, result, &rows) || yaml_blame(query, meter->err));
    grid_release(&rows);
    return ok;
}

static bool take_findings_as_offenders(struct meter *meter, struct result *result)
{
    const struct analyzer *analyzer = result->budget->analyzer;
    struct report own = {0};
    bool ok = analyzer ? meter_analyze(meter, analyzer, &own) : meter_report(meter) != NULL;
    enum severity least =
        result->budget->kind == BUDGET_SQL ? SEVERITY_WARNING : result->budget->least_severity;
    VEC_EACH (cause, (analyzer ? &own : &meter->report)->causes) {
        const struct finding *lead = cause->findings.items[0];
        if (cause->severity < least || result->offenders.count == MOST_OFFENDERS)
            continue;
        if (meter_could_leak_fields(meter, lead->analyzer))
            add_withheld_offender(result, lead->analyzer);
        else
            add_offender(result, cause->message, lead->place, lead->file, lead->line);
    }
    report_release(&own);
    return ok;
}

bool measure_offenders(struct meter *meter, struct result *result)
{
    const struct budget *budget = result->budget;
    const struct yaml *query = budget->evidence;
    /* A value under its minimum has no offenders. */
    if (!query->text && budget->min.node && result->value < budget->min.value)
        return true;
    if (!query->text && budget->analyzer)
        query = budget->analyzer->offenders;
    bool ok = view_select(meter->view, &budget->scope, meter->err) &&
              (query->text ? ask_for_offenders(meter, result, query)
                           : take_findings_as_offenders(meter, result));
    VEC_EACH (offender, result->offenders)
        offender->is_in_library =
            offender->file &&
            source_is_of_library(&meter->view->model, meter->rules, offender->file);
    return ok;
}

#include "gate/meter.h"

#include "analysis/run.h"
#include "analysis/section.h"
#include "dataset/connection.h"
#include "sql/kept.h"
#include "text/secrets.h"
#include "text/text.h"

/* If `only` is NULL, runs all the analyzers that suit the selection. */
bool meter_analyze(struct meter *meter, const struct analyzer *only, struct report *report)
{
    VEC_EACH (analyzer, *meter->analyzers)
        analyzer->skipped =
            only ? analyzer != only : scope_unsuited_to(&meter->view->selection, analyzer) != NULL;
    report->omits_evidence = true;
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(0));
    struct model *model = &meter->view->model;
    VEC(str_id) values = {0};
    /* Built-in findings quote these values of fields, which a gate must not print. */
    VEC_EACH (factor, model->tail_counts) {
        VEC_ADD(values, factor->value);
        factor->value = factor->value ? model_string(model, SECRET_MASK) : 0;
    }
    bool ok = run_analyzers_on(meter->view->db, only || meter->keeps_statements ? NULL : model,
                               meter->analyzers, &shared, report, meter->err);
    for (size_t i = 0; i < values.count; i++)
        model->tail_counts.items[i].value = values.items[i];
    VEC_RELEASE(values);
    VEC_RELEASE(shared);
    return ok;
}

static bool has_full_report(const struct meter *meter)
{
    return meter->has_report && selection_equals(&meter->reported, &meter->view->selection);
}

struct report *meter_report(struct meter *meter)
{
    if (!has_full_report(meter)) {
        meter_release(meter);
        meter->reported = meter->view->selection;
        meter->has_report = meter_analyze(meter, NULL, &meter->report);
    }
    return meter->has_report ? &meter->report : NULL;
}

void meter_keep_statements(struct meter *meter)
{
    meter->keeps_statements = true;
    VEC_EACH (analyzer, *meter->analyzers)
        meter->keeps_statements &= analyzer->is_builtin;
    if (meter->keeps_statements)
        kept_set_model(&meter->view->model);
}

void meter_drop_statements(struct meter *meter)
{
    if (!meter->keeps_statements)
        return;
    connection_close(meter->view->db);
    meter->view->db = NULL;
    kept_set_model(NULL);
    meter->keeps_statements = false;
}

void meter_release(struct meter *meter)
{
    report_release(&meter->report);
    meter->report = (struct report){0};
    meter->has_report = false;
}

bool meter_could_leak_fields(struct meter *meter, const char *analyzer_name)
{
    const struct analyzer *analyzer = analyzers_find(meter->analyzers, analyzer_name, meter->err);
    if (analyzer->is_builtin)
        return false;
    struct report report = {0};
    bool reads_fields = false;
    connection_watch_fields(meter->view->db, &reads_fields);
    bool ok = meter_analyze(meter, analyzer, &report);
    connection_watch_fields(meter->view->db, NULL);
    report_release(&report);
    return reads_fields || !ok;
}

bool meter_ask(struct meter *meter, const struct budget *budget, const struct yaml *query,
               struct grid *rows)
{
    params values = {0};
    if (budget->analyzer) {
        analyzer_add_settings(budget->analyzer, &values);
        VEC_PUSH(values, "metric", cell_text(budget->metric));
        VEC_PUSH(values, "verbose", cell_integer(0));
    }
    bool ok = query_run(meter->view->db, query->text, &values, rows, meter->err) ||
              yaml_blame(query, meter->err);
    VEC_RELEASE(values);
    return ok;
}

const struct grid *meter_reported_metrics(const struct meter *meter, const char *analyzer_name)
{
    VEC_EACH (section, meter->report.sections) {
        if (has_full_report(meter) && text_equal(section->name, analyzer_name))
            return &section->metrics;
    }
    return NULL;
}

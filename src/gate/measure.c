#include "gate/measure.h"

#include "analysis/needs.h"
#include "gate/shortcuts.h"
#include "sql/query.h"
#include "text/secrets.h"
#include "text/text.h"

#include <string.h>

/* With this many processes, compiling the queries for each costs more than running them. */
enum { MANY_PROCESSES = 8 };

/* A budget's value in one selection. */
struct budget_reading {
    struct cell value, observations;
    enum unit unit;
    struct buf missing; /* why there is no value */
    bool is_unrecordable;
    bool has_unjudged_waits;
};

static struct cell first_number(const struct grid *rows)
{
    return grid_rows(rows) > 0 && cell_is_number(*rows->cells.items) ? *rows->cells.items
                                                                     : (struct cell){0};
}

/* Every process must have the data, or a process that lacks it would pass unnoticed. */
static bool check_needs(struct meter *meter, const struct budget *budget,
                        struct budget_reading *reading)
{
    struct grid features = {0};
    if (!features_load(meter->view->db, true, &features, meter->err))
        return false;
    struct yaml_entry either[] = {
        {.value = &(struct yaml){.kind = YAML_TEXT, .text = (char[]){"polls"}}},
        {.value = &(struct yaml){.kind = YAML_TEXT, .text = (char[]){"waits"}}}};
    struct yaml of_tasks = {.kind = YAML_LIST, .entries = {.items = either, .count = 2}};
    bool implies_tasks = budget->kind == BUDGET_FINDINGS && budget->needs->kind == YAML_NOTHING;
    struct verdict verdict =
        needs_check(&features, budget->needs, implies_tasks ? &of_tasks : &yaml_nothing);
    if (!verdict.unmeasured && budget->analyzer)
        verdict = needs_check(&features, budget->analyzer->needs, budget->analyzer->needs_any);
    buf_add_string(&reading->missing, verdict.unmeasured ? verdict.unmeasured : "");
    reading->is_unrecordable = !verdict.applies;
    mem_free(verdict.unmeasured);
    grid_release(&features);
    return true;
}

static bool read_metric(struct meter *meter, const struct budget *budget,
                        struct budget_reading *reading)
{
    const struct analyzer *analyzer = budget->analyzer;
    const struct grid *metrics = meter_reported_metrics(meter, analyzer->name);
    struct grid asked = {0}, observed = {0};
    bool ok = (metrics || meter_ask(meter, budget, analyzer->metrics, &asked)) &&
              (!analyzer->observations->text ||
               meter_ask(meter, budget, analyzer->observations, &observed));
    metrics = metrics ? metrics : &asked;
    if (ok && grid_rows(metrics) > 0) {
        struct cell value = grid_get(metrics, 0, strchr(budget->metric, '.') + 1);
        reading->value = cell_is_number(value) ? value : (struct cell){0};
    }
    reading->observations = first_number(&observed);
    grid_release(&observed);
    grid_release(&asked);
    return ok;
}

static bool check_answer(const struct budget *budget, const struct grid *rows,
                         struct budget_reading *reading, struct error *err)
{
    if (rows->columns.count == 0 || grid_rows(rows) > 1)
        return YAML_FAIL(budget->sql, err,
                         "the query must give one row, with the value in its first column");
    if (grid_rows(rows) == 1 && rows->cells.items->text)
        return YAML_FAIL(budget->sql, err, "the query gives text, not a number");
    enum unit named = unit_of_name(rows->columns.items[0]);
    reading->unit = named ? named : budget->unit;
    return budget_check_units(budget, reading->unit, err);
}

static bool read_query(struct meter *meter, const struct budget *budget,
                       struct budget_reading *reading)
{
    struct grid rows = {0};
    bool ok = meter_ask(meter, budget, budget->sql, &rows) &&
              check_answer(budget, &rows, reading, meter->err);
    if (ok && grid_rows(&rows) == 0) {
        buf_add_string(&reading->missing, "the query gave no row");
    } else if (ok) {
        struct cell observations = grid_get(&rows, 0, "observations");
        reading->value = first_number(&rows);
        reading->observations = cell_is_number(observations) ? observations : (struct cell){0};
    }
    grid_release(&rows);
    return ok;
}

/* A budget on findings needs polls by default, since few analyzers find anything without them. */
static bool read_findings(struct meter *meter, const struct budget *budget,
                          struct budget_reading *reading)
{
    const struct report *report = meter_report(meter);
    if (!report)
        return false;
    int64_t count = 0;
    VEC_EACH (cause, report->causes) {
        count += cause->severity >= budget->least_severity;
        VEC_EACH (finding, cause->findings)
            reading->has_unjudged_waits |= text_equal((*finding)->rule, "unjudged_waits");
    }
    reading->value = cell_integer(count);
    if (budget->needs->kind == YAML_NOTHING || budget->min_observations.node)
        reading->observations = cell_integer((int64_t)meter->view->model.polls.count);
    return true;
}

static bool check_observations(const struct budget *budget, struct budget_reading *reading,
                               struct error *err)
{
    const struct limit *least = &budget->min_observations;
    if (reading->missing.length > 0)
        return true;
    if (!cell_is_number(reading->observations) && least->node)
        return YAML_FAIL(
            least->node, err,
            "there is no count of observations; a query gives it in a column of that name");
    if (cell_is_number(reading->observations) &&
        reading->observations.real < (least->node ? least->value : 1)) {
        if (least->node)
            buf_printf(&reading->missing, "only %.0f of the %.0f observations that it needs",
                       reading->observations.real, least->value);
        else
            buf_add_string(&reading->missing, "nothing was observed");
    } else if (!cell_is_number(reading->value)) {
        buf_add_string(&reading->missing,
                       budget->sql->text ? "the query gave NULL" : "the input has no data for it");
    }
    return true;
}

/* Leaves the reading as it is unless a shortcut gives the value. */
static bool try_shortcut(struct meter *meter, const struct budget *budget, row_id process_id,
                         struct budget_reading *reading)
{
    const char *name;
    char *query =
        budget->scope.kind && !meter->kinds_stand_alone ? NULL : shortcut_query(budget, &name);
    if (!query)
        return true;
    params values = {0};
    struct grid rows = {0};
    struct budget_reading wider = {0};
    VEC_PUSH(values, "name", cell_text(name));
    bool ok = view_select(meter->view, &(struct selection){process_id}, meter->err) &&
              check_needs(meter, budget, &wider) &&
              query_run(meter->view->db, query, &values, &rows, meter->err);
    if (ok && wider.missing.length == 0 && grid_rows(&rows) == 1) {
        reading->value = first_number(&rows);
        reading->observations = grid_get(&rows, 0, "observations");
    }
    buf_release(&wider.missing);
    grid_release(&rows);
    VEC_RELEASE(values);
    mem_free(query);
    return ok;
}

/* Release reading->missing whether or not this succeeds. */
static bool take_reading(struct meter *meter, const struct budget *budget, row_id process_id,
                         struct budget_reading *reading)
{
    static bool (*const readers[])(struct meter *, const struct budget *,
                                   struct budget_reading *) = {[BUDGET_METRIC] = read_metric,
                                                               [BUDGET_SQL] = read_query,
                                                               [BUDGET_FINDINGS] = read_findings};
    struct selection selection = budget->scope;
    selection.process_id = process_id;
    *reading = (struct budget_reading){.unit = budget->unit};
    if (!try_shortcut(meter, budget, process_id, reading))
        return false;
    if (cell_is_number(reading->observations))
        return check_observations(budget, reading, meter->err);
    if (!view_select(meter->view, &selection, meter->err)) {
        buf_add_string(&reading->missing, meter->err->message);
        return meter->err->status == STATUS_USAGE;
    }
    /* A query is run even if its data is missing, so that a mistake in it is always reported. */
    return check_needs(meter, budget, reading) && readers[budget->kind](meter, budget, reading) &&
           check_observations(budget, reading, meter->err);
}

/* Processes of one program that were recorded together, as a server's workers are, are one run. */
static bool are_one_run(const struct process *a, const struct process *b)
{
    return a->shares_workers && b->shares_workers && a->name == b->name &&
           a->start_ns == b->start_ns;
}

static void add_run(run_list *runs, const struct model *model, const struct process *process,
                    double value)
{
    struct buf program = {0};
    secrets_mask(&program, process->name ? model_text(model, process->name) : "");
    runs_add(runs, buf_string(&program), value);
    buf_release(&program);
}

/* A run's value is that of its worst process. Entries before `start` belong to other runs. */
static bool measure_process(struct meter *meter, const struct budget *budget, row_id process_id,
                            run_list *runs, size_t start)
{
    struct budget_reading reading;
    bool ok = take_reading(meter, budget, process_id, &reading);
    const struct model *model = &meter->view->model;
    if (ok && reading.missing.length == 0 && runs->count == start)
        add_run(runs, model, model->processes.items, reading.value.real);
    else if (ok && reading.missing.length == 0)
        VEC_LAST(*runs)->value = MAX(VEC_LAST(*runs)->value, reading.value.real);
    buf_release(&reading.missing);
    return ok;
}

typedef VEC(struct process) process_list;

static bool measure_run(struct meter *meter, const struct budget *budget, const process_list *all,
                        const struct process *first, run_list *runs)
{
    size_t start = runs->count;
    VEC_EACH (process, *all) {
        if ((process == first || are_one_run(first, process)) &&
            !measure_process(meter, budget, all->count > 1 ? process->process_id : 0, runs, start))
            return false;
    }
    return true;
}

static bool starts_run(const process_list *all, const struct process *process)
{
    for (const struct process *earlier = all->items; earlier < process; earlier++) {
        if (are_one_run(earlier, process))
            return false;
    }
    return true;
}

static bool has_own_queries(const struct gate *gate)
{
    VEC_EACH (result, gate->results) {
        if (result->budget->kind == BUDGET_SQL)
            return true;
    }
    return false;
}

/* Measures one run at a time, so that budgets with the same scope share a selection. */
static bool measure_runs(struct meter *meter, struct gate *gate, bool as_baseline)
{
    if (!view_select(meter->view, &(struct selection){0}, meter->err))
        return false;
    process_list all = {0};
    VEC_EACH (process, meter->view->model.processes)
        VEC_ADD(all, *process);
    if (all.count >= MANY_PROCESSES && !has_own_queries(gate))
        meter_keep_statements(meter);
    bool ok = true;
    VEC_EACH (process, all) {
        if (!starts_run(&all, process))
            continue;
        if (!as_baseline)
            add_run(&gate->runs, &meter->view->model, process, 0);
        VEC_EACH (result, gate->results) {
            if (ok && ((gate->lists_runs && !as_baseline) || result->budget->max_increase.node))
                ok = measure_run(meter, result->budget, &all, process,
                                 as_baseline ? &result->baseline_runs : &result->runs);
        }
    }
    meter_drop_statements(meter);
    VEC_RELEASE(all);
    return ok;
}

static bool measure_pooled(struct meter *meter, struct result *result, const struct run *only)
{
    struct budget_reading reading;
    bool ok = take_reading(meter, result->budget, 0, &reading);
    result->unit = reading.unit;
    result->value = reading.value.real;
    result->observations = reading.observations;
    result->is_unrecordable = reading.is_unrecordable;
    result->has_unjudged_waits = reading.has_unjudged_waits;
    if (reading.missing.length > 0)
        result->missing = buf_detach(&reading.missing);
    else if (only)
        runs_add(&result->runs, only->program, result->value);
    buf_release(&reading.missing);
    return ok;
}

/*
 * Runs the queries that measuring did not run. A mistake in the evidence query would otherwise
 * first show when the budget breaks, and make a regression look like an error of the tool.
 */
static bool check_unused_queries(struct meter *meter, const struct budget *budget)
{
    struct grid answer = {0}, evidence = {0};
    size_t column;
    bool selected_nothing = !meter->view->db;
    bool ok = !selected_nothing ||
              (view_select(meter->view, &(struct selection){0}, meter->err) &&
               (!budget->sql->text || meter_ask(meter, budget, budget->sql, &answer)));
    if (ok && budget->evidence->text)
        ok = meter_ask(meter, budget, budget->evidence, &evidence) &&
             (grid_find_column(&evidence, "message", &column) ||
              YAML_FAIL(budget->evidence, meter->err, "evidence needs a column named message"));
    grid_release(&answer);
    grid_release(&evidence);
    return ok;
}

static void withhold_text_metrics(struct meter *meter, struct report *report)
{
    VEC_EACH (section, report->sections) {
        VEC_EACH (metric, section->metrics.cells) {
            if (metric->text && meter_could_leak_fields(meter, section->name)) {
                mem_free((char *)metric->text);
                *metric = (struct cell){0};
            }
        }
    }
}

bool measure_gate(struct meter *meter, struct gate *gate)
{
    meter->kinds_stand_alone = kinds_stand_alone(&meter->view->model);
    struct report *report = meter_report(meter);
    if (!report)
        return false;
    withhold_text_metrics(meter, report);
    report_list_metrics(report, &gate->metrics);
    bool ok = true;
    gate->processes = meter->view->model.processes.count;
    if (gate->processes == 1)
        add_run(&gate->runs, &meter->view->model, meter->view->model.processes.items, 0);
    VEC_EACH (result, gate->results)
        ok = ok && measure_pooled(meter, result, gate->runs.items) &&
             check_unused_queries(meter, result->budget);
    return ok && (gate->processes == 1 || measure_runs(meter, gate, false));
}

const struct report *measure_findings(struct meter *meter)
{
    return view_select(meter->view, &(struct selection){0}, meter->err) ? meter_report(meter)
                                                                        : NULL;
}

bool measure_baseline(struct meter *meter, struct gate *gate)
{
    meter->kinds_stand_alone = kinds_stand_alone(&meter->view->model);
    return measure_runs(meter, gate, true);
}

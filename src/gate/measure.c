#include "gate/measure.h"

#include "analysis/mask.h"
#include "analysis/needs.h"
#include "analysis/run.h"
#include "analysis/section.h"
#include "analysis/sentences.h"
#include "gate/sources.h"
#include "sql/connection.h"
#include "text/secrets.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_OFFENDERS = 3 };

/* A budget's value in one selection. */
struct reading {
    struct cell value, observations;
    enum unit unit;
    struct buf missing; /* why there is no value */
    bool has_unjudged_waits;
};

/* Runs one analyzer, or with NULL all that suit the view's selection. */
static bool analyze(struct meter *meter, const struct analyzer *only, struct report *report)
{
    VEC_EACH (analyzer, *meter->analyzers)
        analyzer->skipped =
            only ? analyzer != only : scope_unsuited_to(&meter->view->selection, analyzer) != NULL;
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(0));
    struct model *model = &meter->view->model;
    VEC(str_id) values = {0};
    /* Built-in findings quote these values of fields, which a gate must not print. */
    VEC_EACH (factor, model->tail_counts) {
        VEC_ADD(values, factor->value);
        factor->value = factor->value ? model_string(model, SECRET_MASK) : 0;
    }
    bool ok = run_analyzers(meter->view->db, meter->analyzers, &shared, report, meter->err);
    for (size_t i = 0; i < values.count; i++)
        model->tail_counts.items[i].value = values.items[i];
    VEC_RELEASE(values);
    VEC_RELEASE(shared);
    return ok;
}

/* Fields can hold secrets, and a gate's output gets published. Built-in analyzers print none. */
static bool could_leak_fields(struct meter *meter, const char *analyzer_name)
{
    const struct analyzer *analyzer = analyzers_find(meter->analyzers, analyzer_name, meter->err);
    if (analyzer->is_builtin)
        return false;
    struct report report = {0};
    bool reads_fields = false;
    connection_watch_fields(meter->view->db, &reads_fields);
    bool ok = analyze(meter, analyzer, &report);
    connection_watch_fields(meter->view->db, NULL);
    report_release(&report);
    return reads_fields || !ok;
}

static bool ask(struct meter *meter, const struct budget *budget, const struct yaml *query,
                struct grid *rows)
{
    params values = {0};
    if (budget->analyzer) {
        analyzer_add_settings(budget->analyzer, &values);
        VEC_PUSH(values, "metric", cell_text(budget->metric));
    }
    bool ok = query_run(meter->view->db, query->text, &values, rows, meter->err) ||
              yaml_blame(query, meter->err);
    VEC_RELEASE(values);
    return ok;
}

static struct cell first_number(const struct grid *rows)
{
    return grid_rows(rows) > 0 && cell_is_number(*rows->cells.items) ? *rows->cells.items
                                                                     : (struct cell){0};
}

/* Every process has to have the data, or one that lacks it would pass unseen. */
static bool check_needs(struct meter *meter, const struct budget *budget, struct reading *reading)
{
    struct grid features = {0};
    if (!features_load(meter->view->db, true, &features, meter->err))
        return false;
    struct yaml_entry either[] = {
        {.value = &(struct yaml){.kind = YAML_TEXT, .text = (char[]){"polls"}}},
        {.value = &(struct yaml){.kind = YAML_TEXT, .text = (char[]){"waits"}}}};
    struct yaml of_tasks = {.kind = YAML_LIST, .entries = {.items = either, .count = 2}};
    bool implies_tasks = budget->kind == BUDGET_FINDINGS && budget->needs->kind == YAML_NOTHING;
    char *reason =
        needs_check(&features, budget->needs, implies_tasks ? &of_tasks : &yaml_nothing).unmeasured;
    if (!reason && budget->analyzer)
        reason =
            needs_check(&features, budget->analyzer->needs, budget->analyzer->needs_any).unmeasured;
    buf_add_string(&reading->missing, reason ? reason : "");
    mem_free(reason);
    grid_release(&features);
    return true;
}

static bool read_metric(struct meter *meter, const struct budget *budget, struct reading *reading)
{
    const struct analyzer *analyzer = budget->analyzer;
    struct report report = {0};
    struct grid observed = {0};
    bool ok =
        analyze(meter, analyzer, &report) &&
        (!analyzer->observations->text || ask(meter, budget, analyzer->observations, &observed));
    if (ok) {
        struct cell value =
            grid_get(&report.sections.items[0].metrics, 0, strchr(budget->metric, '.') + 1);
        reading->value = cell_is_number(value) ? value : (struct cell){0};
        reading->observations = first_number(&observed);
    }
    grid_release(&observed);
    report_release(&report);
    return ok;
}

static bool check_answer(const struct budget *budget, const struct grid *rows,
                         struct reading *reading, struct error *err)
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

static bool read_query(struct meter *meter, const struct budget *budget, struct reading *reading)
{
    struct grid rows = {0};
    bool ok =
        ask(meter, budget, budget->sql, &rows) && check_answer(budget, &rows, reading, meter->err);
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

/* Unless the budget says what it needs, that is polls: without them few analyzers can find
 * anything. */
static bool read_findings(struct meter *meter, const struct budget *budget, struct reading *reading)
{
    struct report report = {0};
    bool ok = analyze(meter, NULL, &report);
    int64_t count = 0;
    VEC_EACH (cause, report.causes) {
        count += cause->severity >= budget->least_severity;
        VEC_EACH (finding, cause->findings)
            reading->has_unjudged_waits |= text_equal((*finding)->rule, "unjudged_waits");
    }
    reading->value = cell_integer(count);
    if (budget->needs->kind == YAML_NOTHING || budget->min_observations.node)
        reading->observations = cell_integer((int64_t)meter->view->model.polls.count);
    report_release(&report);
    return ok;
}

static bool check_observations(const struct budget *budget, struct reading *reading,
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

/* Release reading->missing whether or not this succeeds. */
static bool take_reading(struct meter *meter, const struct budget *budget, row_id process_id,
                         struct reading *reading)
{
    static bool (*const readers[])(struct meter *, const struct budget *,
                                   struct reading *) = {[BUDGET_METRIC] = read_metric,
                                                        [BUDGET_SQL] = read_query,
                                                        [BUDGET_FINDINGS] = read_findings};
    struct selection selection = budget->scope;
    selection.process_id = process_id;
    *reading = (struct reading){.unit = budget->unit};
    if (!view_select(meter->view, &selection, meter->err)) {
        buf_add_string(&reading->missing, meter->err->message);
        return meter->err->status == STATUS_USAGE;
    }
    /* A query is run even without its data, so that a mistake in it is never excused. */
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

/* A run's value is that of its worst process. Those before `start` are of other runs. */
static bool measure_process(struct meter *meter, const struct budget *budget, row_id process_id,
                            run_list *runs, size_t start)
{
    struct reading reading;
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

/* Run by run, so that budgets with one scope share a selection. */
static bool measure_runs(struct meter *meter, struct gate *gate, bool as_baseline)
{
    if (!view_select(meter->view, &(struct selection){0}, meter->err))
        return false;
    process_list all = {0};
    VEC_EACH (process, meter->view->model.processes)
        VEC_ADD(all, *process);
    bool ok = true;
    VEC_EACH (process, all) {
        if (!starts_run(&all, process))
            continue;
        if (!as_baseline)
            add_run(&gate->runs, &meter->view->model, process, 0);
        VEC_EACH (result, gate->results) {
            if (ok && (!as_baseline || result->budget->max_increase.node))
                ok = measure_run(meter, result->budget, &all, process,
                                 as_baseline ? &result->baseline_runs : &result->runs);
        }
    }
    VEC_RELEASE(all);
    return ok;
}

static bool measure_pooled(struct meter *meter, struct result *result, const struct run *only)
{
    struct reading reading;
    bool ok = take_reading(meter, result->budget, 0, &reading);
    result->unit = reading.unit;
    result->value = reading.value.real;
    result->observations = reading.observations;
    result->has_unjudged_waits = reading.has_unjudged_waits;
    if (reading.missing.length > 0)
        result->missing = buf_detach(&reading.missing);
    else if (only)
        runs_add(&result->runs, only->program, result->value);
    buf_release(&reading.missing);
    return ok;
}

/*
 * Runs the queries that taking the value did not. A mistake in the evidence would otherwise first
 * show when the budget breaks, and make a regression look like an error of the tool.
 */
static bool check_unused_queries(struct meter *meter, const struct budget *budget)
{
    struct grid answer = {0}, evidence = {0};
    size_t column;
    bool selected_nothing = !meter->view->db;
    bool ok =
        !selected_nothing || (view_select(meter->view, &(struct selection){0}, meter->err) &&
                              (!budget->sql->text || ask(meter, budget, budget->sql, &answer)));
    if (ok && budget->evidence->text)
        ok = ask(meter, budget, budget->evidence, &evidence) &&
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
            if (metric->text && could_leak_fields(meter, section->name)) {
                mem_free((char *)metric->text);
                *metric = (struct cell){0};
            }
        }
    }
}

bool measure_gate(struct meter *meter, struct gate *gate)
{
    struct report report = {0};
    bool ok = analyze(meter, NULL, &report);
    if (ok) {
        withhold_text_metrics(meter, &report);
        report_list_metrics(&report, &gate->metrics);
    }
    report_release(&report);
    gate->processes = meter->view->model.processes.count;
    if (gate->processes == 1)
        add_run(&gate->runs, &meter->view->model, meter->view->model.processes.items, 0);
    VEC_EACH (result, gate->results)
        ok = ok && measure_pooled(meter, result, gate->runs.items) &&
             check_unused_queries(meter, result->budget);
    return ok && (gate->processes == 1 || measure_runs(meter, gate, false));
}

bool measure_findings(struct meter *meter, struct report *report)
{
    return view_select(meter->view, &(struct selection){0}, meter->err) &&
           analyze(meter, NULL, report);
}

bool measure_baseline(struct meter *meter, struct gate *gate)
{
    return measure_runs(meter, gate, true);
}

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
 * A limit on a maximum or a percentile applies to single durations, so one that is under it is no
 * offender.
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

/* As those of a user's analyzer, whose query may have parted a secret from its key. */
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
    bool ok = ask(meter, result->budget, query, &rows);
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
    struct report report = {0};
    bool ok = analyze(meter, result->budget->analyzer, &report);
    enum severity least =
        result->budget->kind == BUDGET_SQL ? SEVERITY_WARNING : result->budget->least_severity;
    VEC_EACH (cause, report.causes) {
        const struct finding *lead = cause->findings.items[0];
        if (cause->severity < least || result->offenders.count == MOST_OFFENDERS)
            continue;
        if (could_leak_fields(meter, lead->analyzer))
            add_withheld_offender(result, lead->analyzer);
        else
            add_offender(result, cause->message, lead->place, lead->file, lead->line);
    }
    report_release(&report);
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

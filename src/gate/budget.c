#include "gate/budget.h"

#include "analysis/run.h"
#include "dataset/connection.h"
#include "text/text.h"

#include <string.h>

const struct yaml_key budget_keys[] = {
    {"name", YAML_TEXT},         {"metric", YAML_TEXT},
    {"sql", YAML_TEXT},          {"findings", YAML_TEXT},
    {"max", YAML_TEXT},          {"min", YAML_TEXT},
    {"max_increase", YAML_TEXT}, {"ignore_below", YAML_TEXT},
    {"level", YAML_TEXT},        {"needs", YAML_LIST},
    {"if_missing", YAML_TEXT},   {"min_observations", YAML_TEXT},
    {"runtime", YAML_TEXT},      {"spawn_loc", YAML_TEXT},
    {"span", YAML_TEXT},         {"kind", YAML_TEXT},
    {"from", YAML_TEXT},         {"to", YAML_TEXT},
    {"evidence", YAML_TEXT},     {0},
};

static const char *const scope_keys[] = {"runtime", "spawn_loc", "span", "kind", "from", "to"};

struct parser {
    const analyzers *available;
    struct grid metrics; /* every metric's name */
    struct error *err;
};

/* Only SQLite knows the columns of a metrics query, so the analyzers are run on no data. */
static bool list_metrics(struct parser *parser)
{
    struct model empty = {0};
    struct report report = {0};
    params shared = {0};
    VEC_PUSH(shared, "verbose", cell_integer(0));
    sqlite3 *db = connect_to_model(&empty, parser->err);
    bool ok = db && run_analyzers(db, parser->available, &shared, &report, parser->err);
    if (ok)
        report_list_metrics(&report, &parser->metrics);
    report_release(&report);
    sqlite3_close(db);
    VEC_RELEASE(shared);
    return ok;
}

const char *scope_unsuited_to(const struct selection *scope, const struct analyzer *analyzer)
{
    const char *values[] = {scope->runtime, scope->spawn_loc, scope->span, scope->kind};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (values[i] && !analyzer_narrows_by(analyzer, scope_keys[i]))
            return scope_keys[i];
    }
    return NULL;
}

static bool parse_metric(struct parser *parser, struct budget *budget, const struct yaml *node)
{
    struct suggestion suggestion = {.typed = node->text};
    for (size_t row = 0; row < grid_rows(&parser->metrics); row++) {
        const char *name = grid_cell(&parser->metrics, row, 0)->text;
        suggestion_offer(&suggestion, name);
        budget->metric = text_equal(name, node->text) ? node->text : budget->metric;
    }
    if (!budget->metric)
        return suggestion_fail(&suggestion, "metric", parser->err) || yaml_blame(node, parser->err);
    char *analyzer = mem_copy_text(node->text, strcspn(node->text, "."));
    budget->analyzer = analyzers_find(parser->available, analyzer, parser->err);
    mem_free(analyzer);
    budget->unit = unit_of_name(node->text);
    const char *selector = scope_unsuited_to(&budget->scope, budget->analyzer);
    return !selector || YAML_FAIL(yaml_get(budget->node, selector), parser->err,
                                  "%s cannot be narrowed by %s", node->text, selector);
}

/* Sets *index to 0 when the key is absent. */
static bool parse_choice(const struct yaml *map, const char *key, const char *const *choices,
                         size_t *index, struct error *err)
{
    const struct yaml *node = yaml_get(map, key);
    *index = 0;
    return !node->text || name_lookup(choices, node->text, key, index, err) ||
           yaml_blame(node, err);
}

static bool parse_subject(struct parser *parser, struct budget *budget)
{
    const struct yaml *node = budget->node;
    const struct yaml *metric = yaml_get(node, "metric");
    bool of_findings = yaml_get(node, "findings")->text;
    budget->sql = yaml_get(node, "sql");
    budget->evidence = yaml_get(node, "evidence");
    budget->needs = yaml_get(node, "needs");
    if ((metric->text != NULL) + (budget->sql->text != NULL) + of_findings != 1)
        return YAML_FAIL(node, parser->err,
                         "a budget needs exactly one of metric, sql and findings");
    if (of_findings && budget->needs->kind == YAML_LIST && budget->needs->entries.count == 0)
        return YAML_FAIL(budget->needs, parser->err,
                         "'needs' is empty: name a feature, or leave it out to need polls");
    if (budget->sql->text && budget->needs->entries.count == 0)
        return YAML_FAIL(node, parser->err,
                         "a query needs 'needs' with a feature, such as [polls]: a count of 0 "
                         "proves nothing if the data was not recorded");
    size_t severity;
    if (!features_check(budget->needs, parser->err) ||
        !parse_choice(node, "findings", severity_names, &severity, parser->err))
        return false;
    budget->least_severity = (enum severity)severity;
    budget->kind = of_findings ? BUDGET_FINDINGS : metric->text ? BUDGET_METRIC : BUDGET_SQL;
    return !metric->text || parse_metric(parser, budget, metric);
}

static bool parse_moment(const struct yaml *node, struct moment *moment, struct error *err)
{
    return !node->text || moment_parse(node->text, moment, err) || yaml_blame(node, err);
}

static bool parse_scope(struct budget *budget, struct error *err)
{
    const struct yaml *node = budget->node;
    struct selection *scope = &budget->scope;
    scope->runtime = yaml_get(node, "runtime")->text;
    scope->spawn_loc = yaml_get(node, "spawn_loc")->text;
    scope->span = yaml_get(node, "span")->text;
    scope->kind = yaml_get(node, "kind")->text;
    if (!parse_moment(yaml_get(node, "from"), &scope->from, err) ||
        !parse_moment(yaml_get(node, "to"), &scope->to, err))
        return false;
    return !scope->from.kind || scope->from.kind != scope->to.kind ||
           scope->from.ns <= scope->to.ns || YAML_FAIL(node, err, "from is later than to");
}

static bool parse_limit(const struct yaml *map, const char *key, struct limit *limit,
                        struct error *err)
{
    const struct yaml *node = yaml_get(map, key);
    struct quantity quantity;
    if (!node->text)
        return true;
    if (*node->text == '-')
        return YAML_FAIL(node, err, "%s: a limit cannot be negative", key);
    if (!quantity_parse(node->text, &quantity))
        return YAML_FAIL(
            node, err, "%s: '%s' is not a number, duration, size or percentage%s", key, node->text,
            strchr(node->text, ',') ? "; write it with a decimal point and no commas" : "");
    *limit = (struct limit){node, quantity.value, quantity.unit};
    return true;
}

static bool check_unit(struct limit limit, enum unit unit, struct error *err)
{
    /* A bare 80 can only mean 80%, but 0.8 could mean 0.8% or 80%, so it needs its unit. */
    bool is_plain_percent = unit == UNIT_PERCENT && limit.unit == UNIT_NONE && limit.value > 1;
    double unused;
    return !limit.node || is_plain_percent ||
           quantity_parse_as(limit.node->text, unit, &unused, err) || yaml_blame(limit.node, err);
}

bool budget_check_units(const struct budget *budget, enum unit unit, struct error *err)
{
    return check_unit(budget->max, unit, err) && check_unit(budget->min, unit, err) &&
           check_unit(budget->ignore_below, unit, err) &&
           (budget->max_increase.unit == UNIT_PERCENT ||
            check_unit(budget->max_increase, unit, err));
}

/*
 * A query's value has the unit that its limits are written in, unless its column's name says
 * otherwise.
 */
static enum unit unit_of_limits(const struct budget *budget)
{
    enum unit increase =
        budget->max_increase.unit == UNIT_PERCENT ? UNIT_NONE : budget->max_increase.unit;
    return MAX(MAX(budget->max.unit, budget->min.unit), MAX(budget->ignore_below.unit, increase));
}

static bool parse_limits(struct budget *budget, struct error *err)
{
    const struct yaml *node = budget->node;
    if (!parse_limit(node, "max", &budget->max, err) ||
        !parse_limit(node, "min", &budget->min, err) ||
        !parse_limit(node, "max_increase", &budget->max_increase, err) ||
        !parse_limit(node, "ignore_below", &budget->ignore_below, err) ||
        !parse_limit(node, "min_observations", &budget->min_observations, err) ||
        !check_unit(budget->min_observations, UNIT_NONE, err))
        return false;
    if (budget->kind == BUDGET_SQL)
        budget->unit = unit_of_limits(budget);
    if (!budget_check_units(budget, budget->unit, err))
        return false;
    if (budget->ignore_below.node && !budget->max_increase.node)
        return YAML_FAIL(budget->ignore_below.node, err, "ignore_below goes with max_increase");
    if (budget->max.node && budget->min.value > budget->max.value)
        return YAML_FAIL(node, err, "min is more than max");
    return budget->max.node || budget->min.node || budget->max_increase.node ||
           budget->kind == BUDGET_FINDINGS ||
           YAML_FAIL(node, err, "a budget needs max, min or max_increase");
}

static bool parse_consequences(struct budget *budget, struct error *err)
{
    size_t level, if_missing;
    if (!parse_choice(budget->node, "level", (const char *const[]){"error", "warning", NULL},
                      &level, err) ||
        !parse_choice(budget->node, "if_missing", (const char *const[]){"fail", "pass", NULL},
                      &if_missing, err))
        return false;
    budget->only_warns = level;
    budget->passes_if_missing = if_missing;
    return true;
}

/* Folds white space, so that a reformatted query still counts as the same query. */
static void add_folded(struct buf *out, const char *text)
{
    for (text += strspn(text, " \t\r\n"); *text; text += strspn(text, " \t\r\n")) {
        buf_separate(out, " ");
        buf_add(out, text, strcspn(text, " \t\r\n"));
        text += strcspn(text, " \t\r\n");
    }
}

static void name_budget(struct budget *budget)
{
    struct buf key = {0};
    if (budget->kind == BUDGET_FINDINGS)
        buf_printf(&key, "%s findings%s", severity_names[budget->least_severity],
                   budget->least_severity < SEVERITY_CRITICAL ? " or worse" : "");
    else
        add_folded(&key, budget->metric ? budget->metric : budget->sql->text);
    for (size_t i = 0; i < COUNT_OF(scope_keys); i++) {
        const char *value = yaml_get(budget->node, scope_keys[i])->text;
        if (value)
            buf_printf(&key, ", %s %s", scope_keys[i], value);
    }
    const char *name = yaml_get(budget->node, "name")->text;
    budget->name = mem_copy_string(name ? name : buf_string(&key));
    budget->key = buf_detach(&key);
}

/* A key without a value would otherwise loosen the budget silently. */
static bool check_no_blanks(const struct yaml *map, struct error *err)
{
    VEC_EACH (entry, map->entries) {
        if (entry->value->kind == YAML_NOTHING)
            return YAML_FAIL(entry->key, err, "%s has no value", entry->key->text);
    }
    return true;
}

static bool parse_budget(struct parser *parser, struct budget *budget)
{
    struct error *err = parser->err;
    if (!yaml_check(budget->node, budget_keys, err) || !check_no_blanks(budget->node, err) ||
        !parse_scope(budget, err) || !parse_subject(parser, budget) || !parse_limits(budget, err) ||
        !parse_consequences(budget, err))
        return false;
    name_budget(budget);
    return true;
}

/* Any key that starts with "x-" is allowed, as a place for YAML anchors. */
static bool check_top_level(const struct yaml *root, struct error *err)
{
    static const char *const keys[] = {"budgets", NULL};
    size_t index;
    if (root->kind != YAML_MAP && root->kind != YAML_NOTHING)
        return YAML_FAIL(root, err, "the file must start with 'budgets:'");
    VEC_EACH (entry, root->entries) {
        if (!text_starts_with(entry->key->text, "x-") &&
            !name_lookup(keys, entry->key->text, "key", &index, err))
            return yaml_blame(entry->key, err);
    }
    const struct yaml *list = yaml_get(root, "budgets");
    return yaml_expect(list, YAML_LIST, "budgets", err) &&
           (list->entries.count > 0 ||
            YAML_FAIL(
                root, err,
                "there are no budgets, so nothing would be checked; 't9 gate --init' writes some"));
}

bool budgets_parse(struct budgets *budgets, const analyzers *available, struct error *err)
{
    struct parser parser = {.available = available, .err = err};
    if (!check_top_level(budgets->file.root, err))
        return false;
    bool ok = list_metrics(&parser);
    const struct yaml *list = yaml_get(budgets->file.root, "budgets");
    for (size_t i = 0; ok && i < list->entries.count; i++) {
        VEC_PUSH(budgets->all, .node = list->entries.items[i].value);
        ok = parse_budget(&parser, VEC_LAST(budgets->all));
    }
    grid_release(&parser.metrics);
    return ok;
}

void budgets_release(struct budgets *budgets)
{
    VEC_EACH (budget, budgets->all) {
        mem_free(budget->name);
        mem_free(budget->key);
    }
    VEC_RELEASE(budgets->all);
    yaml_file_release(&budgets->file);
}

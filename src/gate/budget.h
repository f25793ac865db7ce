/* A budgets file, checked against the analyzers. schemas/budgets.schema.json has its keys. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"
#include "derive/select.h"

/* The keys of schemas/budgets.schema.json. The list ends with a zeroed key. */
extern const struct yaml_key budget_keys[];

enum budget_kind { BUDGET_METRIC, BUDGET_SQL, BUDGET_FINDINGS };

struct limit {
    const struct yaml *node; /* NULL when it is not set */
    double value;
    enum unit unit; /* as it was written */
};

/* It borrows from its file and from the analyzers. */
struct budget {
    const struct yaml *node;
    enum budget_kind kind;
    char *name;
    char *key; /* what is measured, and of what: it finds the budget in an earlier result */

    const char *metric; /* "analyzer.name" */
    const struct analyzer *analyzer;
    const struct yaml *sql, *evidence, *needs;
    enum severity least_severity;

    struct selection scope;
    enum unit unit;
    struct limit max, min, max_increase, ignore_below, min_observations;
    bool only_warns, passes_if_missing;
};

struct budgets {
    struct yaml_file file;
    VEC(struct budget) all;
};

/* Fills `all` from `file`. Release it whether or not this succeeds. */
bool budgets_parse(struct budgets *budgets, const analyzers *available, struct error *err);
void budgets_release(struct budgets *budgets);

/* Fails, with the limit's line, unless every limit suits a value in that unit. */
bool budget_check_units(const struct budget *budget, enum unit unit, struct error *err);

/* The first of the scope's selectors that the analyzer cannot be narrowed by, or NULL. */
const char *scope_unsuited_to(const struct selection *scope, const struct analyzer *analyzer);

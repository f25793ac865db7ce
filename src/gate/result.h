/* The outcome of a gate: one list, which every output format renders. */
#pragma once

#include "gate/budget.h"
#include "gate/runs.h"

enum outcome_kind {
    OUTCOME_PASSED,
    OUTCOME_BROKEN,
    OUTCOME_NOT_MEASURED,
    OUTCOME_SKIPPED, /* not measured, and the budget allows that */
};

struct offender {
    char *message, *place, *file; /* all but the message may be NULL */
    int64_t line;                 /* 0 if unknown */
    bool is_in_library;           /* so its file is not one of the project's */
};

struct result {
    const struct budget *budget;
    enum unit unit;
    char *missing;           /* why it was not measured, or NULL */
    bool is_unrecordable;    /* it is missing, and no recording of this kind could have it */
    bool has_unjudged_waits; /* so a count of findings may be too low */
    double value;            /* pooled over the processes */
    struct cell observations;
    run_list runs, baseline_runs; /* those in which it was measured */
    bool baseline_is_pooled;      /* it has one value for several processes together */
    VEC(struct offender) offenders;

    enum outcome_kind outcome;
    bool may_be_noise; /* broken, by no more than the baseline's runs vary */
    char *summary;     /* the value against the limit, in words */
};

/* A zeroed one is empty. */
struct gate {
    VEC(struct result) results;
    struct grid metrics; /* all of them, so that the JSON can be the baseline of a later budget */
    struct grid conditions; /* see analysis/conditions.h */
    size_t processes;
    run_list runs;   /* all of them, with no values */
    bool lists_runs; /* each run's value is wanted, even where no baseline is compared with it */
};

void gate_init(struct gate *gate, const struct budgets *budgets);
void gate_release(struct gate *gate);

static inline bool result_only_warns(const struct result *result)
{
    return result->budget->only_warns || result->may_be_noise;
}

/* Whether it makes the gate fail. */
static inline bool result_fails(const struct result *result)
{
    return (result->outcome == OUTCOME_BROKEN || result->outcome == OUTCOME_NOT_MEASURED) &&
           !result_only_warns(result);
}

static inline bool result_warns(const struct result *result)
{
    if (result->outcome == OUTCOME_PASSED)
        return result->has_unjudged_waits;
    return result->outcome != OUTCOME_SKIPPED && result_only_warns(result);
}

size_t gate_failures(const struct gate *gate);

/* judge.c: sets the outcome and summary from what was measured. */
void result_judge(struct result *result);

/*
 * The p-value of a rank test against the baseline, or NULL with too few runs. It is only shown, and
 * decides nothing.
 */
struct cell result_p_value(const struct result *result);

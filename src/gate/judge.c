/*
 * Polls within a run are correlated, so against a baseline each run is one observation. A budget
 * breaks if any program's median increases by more than the limit. If the baseline's own runs vary
 * that much, the budget only warns.
 */
#include "gate/result.h"

#include <math.h>
#include <string.h>

static void add_value(struct buf *out, const char *before, enum unit unit, double value)
{
    buf_add_string(out, before);
    quantity_add(out, unit, value);
}

static void add_both(struct buf *out, const struct result *result, const char *relation,
                     double limit)
{
    struct buf value = {0}, bound = {0};
    quantity_add(&value, result->unit, result->value);
    quantity_add(&bound, result->unit, limit);
    if (out->length == 0)
        buf_add_string(out, value.data);
    /* If the value and its limit round to the same text, a broken budget would look kept. */
    if (result->value != limit && strcmp(value.data, bound.data) == 0)
        buf_printf(out, " (%.15g%s)", result->value, result->unit == UNIT_NS ? " ns" : "");
    buf_printf(out, ", %s %s", relation, bound.data);
    buf_release(&value);
    buf_release(&bound);
}

static bool judge_bounds(const struct result *result, struct buf *summary)
{
    const struct budget *budget = result->budget;
    bool forbids =
        budget->kind == BUDGET_FINDINGS && !budget->min.node && !budget->max_increase.node;
    bool too_high = (budget->max.node || forbids) && result->value > budget->max.value;
    bool too_low = budget->min.node && result->value < budget->min.value;
    if (budget->max.node || forbids)
        add_both(summary, result, too_high ? "over the max of" : "max", budget->max.value);
    if (budget->min.node)
        add_both(summary, result, too_low ? "under the min of" : "min", budget->min.value);
    return !too_high && !too_low;
}

static void add_change(struct buf *out, const struct result *result,
                       const struct comparison *comparison)
{
    const struct limit *limit = &result->budget->max_increase;
    double before = median(&comparison->before), after = median(&comparison->after);
    buf_separate(out, "; ");
    if (comparison->program)
        buf_printf(out, "%s%s: ", comparison->program,
                   comparison->is_new ? ", which the baseline does not name" : "");
    add_value(out, comparison->after.count > 1 ? "median " : "", result->unit, after);
    add_value(out, " against a baseline of ", result->unit, before);
    buf_add_string(out, after >= before ? " (+" : " (");
    if (limit->unit == UNIT_PERCENT && before != 0)
        quantity_add(out, UNIT_PERCENT, 100 * (after - before) / fabs(before));
    else
        quantity_add(out, result->unit, after - before);
    add_value(out, "), max increase ", limit->unit == UNIT_PERCENT ? UNIT_PERCENT : result->unit,
              limit->value);
    buf_printf(out, "; over %zu + %zu runs", comparison->before.count, comparison->after.count);
}

enum rise { RISE_ALLOWED, RISE_IGNORED, RISE_MAY_BE_NOISE, RISE_CLEAR };

static double increase_of(const struct comparison *comparison)
{
    return median(&comparison->after) - median(&comparison->before);
}

static double ceiling_of(const struct comparison *comparison)
{
    return noise_ceiling(&comparison->before, comparison->after.count);
}

static enum rise rise_of(const struct budget *budget, const struct comparison *comparison)
{
    double allowed = budget->max_increase.value;
    if (budget->max_increase.unit == UNIT_PERCENT)
        allowed = allowed * fabs(median(&comparison->before)) / 100;
    if (increase_of(comparison) <= allowed)
        return RISE_ALLOWED;
    if (increase_of(comparison) < budget->ignore_below.value)
        return RISE_IGNORED;
    return median(&comparison->after) > ceiling_of(comparison) ? RISE_CLEAR : RISE_MAY_BE_NOISE;
}

static bool is_worse(const struct budget *budget, const struct comparison *a,
                     const struct comparison *b)
{
    if (rise_of(budget, a) != rise_of(budget, b))
        return rise_of(budget, a) > rise_of(budget, b);
    if (increase_of(a) != increase_of(b))
        return increase_of(a) > increase_of(b);
    return median(&a->after) > median(&b->after);
}

static struct comparison worst_comparison(const struct result *result)
{
    const run_list *runs = &result->runs;
    /* A value that pools several programs says nothing of any one of them. */
    run_list pooled = {.items = &(struct run){.value = result->value}, .count = 1};
    if (result->baseline_is_pooled && runs_count_of(runs, runs->items->program) < runs->count)
        runs = &pooled;
    struct comparison worst = comparison_of(runs->items->program, runs, &result->baseline_runs);
    VEC_EACH_FROM (run, *runs, 1) {
        if (!run_is_first_of_program(runs, run))
            continue;
        struct comparison next = comparison_of(run->program, runs, &result->baseline_runs);
        bool replaces = is_worse(result->budget, &next, &worst);
        comparison_release(replaces ? &worst : &next);
        if (replaces)
            worst = next;
    }
    return worst;
}

static bool judge_increase(struct result *result, bool is_in_bounds, struct buf *summary)
{
    const struct budget *budget = result->budget;
    struct comparison worst = worst_comparison(result);
    enum rise rise = rise_of(budget, &worst);
    add_change(summary, result, &worst);
    if (rise == RISE_IGNORED)
        add_value(summary, "; ignored, as it is under ", result->unit, budget->ignore_below.value);
    result->may_be_noise = is_in_bounds && rise == RISE_MAY_BE_NOISE;
    if (result->may_be_noise)
        add_value(summary, "; it may be noise: the baseline's own runs vary enough to explain ",
                  result->unit, ceiling_of(&worst));
    comparison_release(&worst);
    return rise <= RISE_IGNORED;
}

struct cell result_p_value(const struct result *result)
{
    const double significance = 0.05;
    struct cell p_value = {0};
    if (result->missing || result->runs.count == 0 || result->baseline_runs.count == 0)
        return p_value;
    struct comparison worst = worst_comparison(result);
    if (rank_test_floor(worst.after.count, worst.before.count) < significance)
        p_value = cell_real(rank_test(&worst.after, &worst.before));
    comparison_release(&worst);
    return p_value;
}

static const char *what_is_missing(const struct result *result)
{
    if (result->missing || !result->budget->max_increase.node)
        return result->missing;
    if (result->runs.count == 0)
        return "no single process has enough data";
    return result->baseline_runs.count == 0 ? "the baseline did not measure it" : NULL;
}

void result_judge(struct result *result)
{
    struct buf summary = {0};
    const char *missing = what_is_missing(result);
    /* A missing baseline does not excuse a value that breaks its own bounds. */
    bool holds = result->missing || judge_bounds(result, &summary);
    if (missing && holds) {
        result->outcome =
            result->budget->passes_if_missing ? OUTCOME_SKIPPED : OUTCOME_NOT_MEASURED;
        buf_truncate(&summary, 0);
        buf_printf(&summary, "not measured: %s", missing);
    } else {
        if (!missing && result->budget->max_increase.node)
            holds = judge_increase(result, holds, &summary) && holds;
        result->outcome = holds ? OUTCOME_PASSED : OUTCOME_BROKEN;
        if (result->has_unjudged_waits)
            buf_add_string(&summary,
                           "; slow calls were not judged, since no requests could be told "
                           "apart ('t9 analyze' says what to record)");
    }
    result->summary = buf_detach(&summary);
}

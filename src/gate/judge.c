/*
 * Polls within a run are correlated, so against a baseline each run is one
 * observation. An increase of the median over its limit breaks a budget. If the
 * baseline's own runs vary that much, it only warns.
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

static void add_change(struct buf *out, const struct result *result, double before, double after)
{
    const struct limit *limit = &result->budget->max_increase;
    buf_separate(out, "; ");
    add_value(out, result->runs.count > 1 ? "median " : "", result->unit, after);
    add_value(out, " against a baseline of ", result->unit, before);
    buf_add_string(out, after >= before ? " (+" : " (");
    if (limit->unit == UNIT_PERCENT && before != 0)
        quantity_add(out, UNIT_PERCENT, 100 * (after - before) / fabs(before));
    else
        quantity_add(out, result->unit, after - before);
    add_value(out, "), max increase ", limit->unit == UNIT_PERCENT ? UNIT_PERCENT : result->unit,
              limit->value);
}

static bool judge_increase(const struct result *result, struct buf *summary)
{
    const struct budget *budget = result->budget;
    double before = median(&result->baseline_runs);
    double after = median(&result->runs);
    double allowed = budget->max_increase.value;
    if (budget->max_increase.unit == UNIT_PERCENT)
        allowed = allowed * fabs(before) / 100;
    add_change(summary, result, before, after);

    buf_printf(summary, "; over %zu + %zu runs", result->baseline_runs.count, result->runs.count);
    if (after - before <= allowed)
        return true;
    if (after - before < budget->ignore_below.value) {
        add_value(summary, "; ignored, as it is under ", result->unit, budget->ignore_below.value);
        return true;
    }
    return false;
}

static bool excuse_as_noise(const struct result *result, struct buf *summary)
{
    double ceiling = noise_ceiling(&result->baseline_runs, result->runs.count);
    if (median(&result->runs) > ceiling)
        return false;
    add_value(summary, "; it may be noise: the baseline's own runs vary enough to explain ",
              result->unit, ceiling);
    return true;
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
        if (!missing && result->budget->max_increase.node && !judge_increase(result, &summary)) {
            result->may_be_noise = holds && excuse_as_noise(result, &summary);
            holds = false;
        }
        result->outcome = holds ? OUTCOME_PASSED : OUTCOME_BROKEN;
    }
    result->summary = buf_detach(&summary);
}

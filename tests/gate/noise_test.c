/* Simulated runs through the real rule for max_increase. docs/ci-and-fleets.md has the rates. */
#include "gate/result.h"
#include "support/seeds.h"

#include <math.h>

enum { MOST_RUNS = 10, TRIALS = 10000 };

static const struct scenario {
    const char *name;
    double sigma; /* of the logarithm of a run's value */
    double factor;
    size_t odd_pct; /* runs that are ten times too fast or too slow */
    bool is_in_manual;
} scenarios[] = {
    {"5%, no change", 0.05, 1, 0, true},
    {"20%, no change", 0.2, 1, 0, true},
    {"5% and odd runs, no change", 0.05, 1, 10},
    {"5%, 1.2 times slower", 0.05, 1.2, 0, true},
    {"20%, 1.5 times slower", 0.2, 1.5, 0, true},
    {"50%, 1.5 times slower", 0.5, 1.5, 0, true},
    {"50%, 2 times slower", 0.5, 2, 0},
    {"5% and odd runs, 1000 times slower", 0.05, 1000, 10},
};

static double uniform(struct dice *dice)
{
    enum { STEPS = 1 << 24 };
    return ((double)roll(dice, STEPS) + 0.5) / STEPS;
}

static double draw_run(struct dice *dice, const struct scenario *scenario)
{
    double radius = sqrt(-2 * log(uniform(dice)));
    double value = exp(scenario->sigma * radius * cos(2 * M_PI * uniform(dice)));
    if (roll(dice, 100) < scenario->odd_pct)
        value *= roll(dice, 2) ? 10 : 0.1;
    return value;
}

enum trial { PASSES, WARNS, FAILS, TRIAL_KINDS };

static enum trial try_once(struct dice *dice, const struct scenario *scenario, size_t runs)
{
    struct budget budget = {.max_increase = {&yaml_nothing, 10, UNIT_PERCENT}};
    struct run before[MOST_RUNS] = {0}, after[MOST_RUNS] = {0};
    for (size_t i = 0; i < runs; i++) {
        before[i].value = draw_run(dice, scenario);
        after[i].value = draw_run(dice, scenario) * scenario->factor;
    }
    struct result result = {.budget = &budget,
                            .runs = {.items = after, .count = runs},
                            .baseline_runs = {.items = before, .count = runs}};
    result_judge(&result);
    mem_free(result.summary);
    return result_fails(&result) ? FAILS : result_warns(&result) ? WARNS : PASSES;
}

static void add_row(struct buf *table, const struct scenario *scenario)
{
    const double sampling_error = 1;
    bool is_regression = scenario->factor > 1;
    double least_missed = 100, least_unseen = 100;
    buf_printf(table, "| %s | %s |", is_regression ? "Misses" : "False alarms", scenario->name);
    for (size_t runs = 1; runs <= MOST_RUNS; runs++) {
        struct dice dice = {runs};
        size_t counts[TRIAL_KINDS] = {0};
        for (size_t trial = 0; trial < TRIALS; trial++)
            counts[try_once(&dice, scenario, runs)]++;
        double failed = 100.0 * (double)counts[FAILS] / TRIALS, missed = 100 - failed;
        double unseen = 100.0 * (double)counts[PASSES] / TRIALS;
        note_case("%s, %zu runs", scenario->name, runs);
        assert_true(!is_regression || unseen <= least_unseen + sampling_error);
        if (log(scenario->factor) > scenario->sigma)
            assert_true(missed <= least_missed + sampling_error);
        least_missed = fmin(least_missed, missed);
        least_unseen = fmin(least_unseen, unseen);
        if (runs == 1 || runs == 3 || runs == MOST_RUNS)
            buf_printf(table, " %.0f%% |", is_regression ? missed : failed);
    }
    buf_add_char(table, '\n');
}

LONG_TEST(more_runs_hide_no_more_and_the_manual_has_the_rates)
{
    struct buf *table = new_buf();
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        add_row(scenarios[i].is_in_manual ? table : new_buf(), &scenarios[i]);
    assert_contains(buf_string(read_file(project_path("docs/ci-and-fleets.md"))),
                    buf_string(table));
}

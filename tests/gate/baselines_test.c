/* What max_increase compares with, and how. */
#include "gate/stats.h"
#include "support/gate.h"

#define BUDGET "metric: polls.max_ns, max_increase: 10%"
#define NUMBERS(...) numbers_of(ARRAY_OF(double, __VA_ARGS__), COUNT_ARGS(double, __VA_ARGS__))

static numbers numbers_of(double *values, size_t count)
{
    return (numbers){.items = values, .count = count};
}

static void save_runs(const char *directory, numbers poll_ms)
{
    for (size_t i = 0; i < poll_ms.count; i++)
        save_run(textf("%s/run%zu.bin", directory, i), MS(poll_ms.items[i]));
}

static struct outcome compare(numbers before_ms, numbers after_ms)
{
    save_runs("before", before_ms);
    save_runs("after", after_ms);
    return gate(BUDGET, "after --baseline before");
}

static const char *baseline_runs(const char *baselines)
{
    return json_query(
        gate(BUDGET, textf("after.bin --baseline %s", baselines)).out,
        "SELECT value FROM json_each(:json, '$.budgets[0].baseline_runs') ORDER BY 1");
}

LONG_TEST(a_trace_a_database_and_either_json_give_the_same_result)
{
    save_run("after.bin", 120);
    output_of(T9("import", save_run("before.bin", 100), "-o", "before.db"));
    write_text("analyze.json", report_of("before.bin"));
    write_text("gate.json", output_of(gate("metric: polls.max_ns, max: 1s", "before.bin")));
    write_text("other.json", output_of(gate("metric: polls.count, max: 1", "before.bin")));
    struct outcome expected = gate(BUDGET, "after.bin --baseline before.bin");
    assert_text(verdict_of(expected), "1,broken,120");
    assert_text(result_of(expected, "baseline_runs"), "[100]");
    const char *others[] = {"before.db", "analyze.json", "gate.json", "other.json"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_text(gate(BUDGET, textf("after.bin --baseline %s", others[i])).out, expected.out);
}

TEST(repeated_baselines_add_up)
{
    save_run("after.bin", 1);
    save_run("a.bin", 10);
    write_text("b.json", report_of(save_run("b.bin", 20)));
    output_of(T9("import", save_run("c.bin", 30), "-o", "c.db"));
    assert_text(baseline_runs("a.bin --baseline b.json --baseline c.db"), "10\n20\n30");
}

TEST(the_json_of_a_gate_keeps_each_run_but_that_of_analyze_cannot)
{
    save_run("after.bin", 1);
    save_runs("before", NUMBERS(1, 2));
    write_text("gate.json", output_of(gate("metric: polls.max_ns, max: 1s", "before")));
    assert_text(baseline_runs("gate.json"), "1000000\n2000000");
    write_text("analyze.json", report_of("before"));
    assert_refused(gate(BUDGET, "after.bin --baseline analyze.json"), 2, "pools");
}

TEST(a_fraction_survives_the_json)
{
    const char *query = "needs: [polls], sql: SELECT 1.0 / 3, ";
    write_text("gate.json", output_of(gate(textf("%s max: 1", query), save_run("a.bin", 1))));
    assert_contains(
        verdict_of(gate(textf("%s max_increase: 0%%", query), "a.bin --baseline gate.json")),
        "0,passed,");
}

TEST(a_baseline_that_is_missing_or_of_no_use)
{
    write_text("a.json", report_of(save_run("a.bin", 1)));
    assert_refused(gate(BUDGET, "a.bin --baseline gone.json"), 2, "gone.json");
    assert_refused(gate(BUDGET ", spawn_loc: main.rs", "a.bin --baseline a.json"), 2, "no value");
    write_text("cut.json", "{\"version\": 1, \"metr");
    assert_refused(gate(BUDGET, "a.bin --baseline cut.json"), 3, "cut.json");
    write_text("alien.json", "{\"name\": \"x\"}");
    assert_refused(gate(BUDGET, "a.bin --baseline alien.json"), 3, "not from");
    struct outcome run = gate("metric: blocking.count, max_increase: 1",
                              textf("%s --baseline a.json", sample_recording("healthy.bin")));
    assert_text(verdict_of(run), "1,not_measured,0");
    assert_contains(result_of(run, "message"), "the baseline did not measure it");
}

TEST(one_bad_run_does_not_move_the_median)
{
    struct outcome run = compare(NUMBERS(10, 10, 11), NUMBERS(10, 11, 90));
    assert_int_equal(run.status, 0);
    assert_contains(result_of(run, "message"), "median 11.0 ms against a baseline of 10.0 ms");
}

TEST(three_runs_a_side_are_too_few_for_a_p_value)
{
    struct outcome run = compare(NUMBERS(10, 11, 12), NUMBERS(20, 21, 22));
    assert_int_equal(run.status, 1);
    assert_contains(result_of(run, "message"), "over 3 + 3 runs");
    assert_text(result_of(run, "p_value"), "null");
}

/* 2 of the 70 ways to split eight runs are as extreme. */
TEST(a_consistent_increase_breaks_the_budget)
{
    struct outcome run = compare(NUMBERS(10, 11, 12, 13), NUMBERS(20, 21, 22, 23));
    assert_int_equal(run.status, 1);
    assert_contains(result_of(run, "p_value"), "0.02857");
}

TEST(one_odd_run_on_either_side_excuses_nothing)
{
    assert_int_equal(compare(NUMBERS(10, 11, 12, 13), NUMBERS(9, 500, 501, 502)).status, 1);
    assert_int_equal(compare(NUMBERS(10, 11, 12, 900), NUMBERS(500, 500, 501, 502)).status, 1);
}

LONG_TEST(an_increase_within_the_spread_of_the_baseline_warns_in_every_format)
{
    struct outcome run = compare(NUMBERS(10, 20, 30, 40), NUMBERS(15, 25, 35, 45));
    assert_text(verdict_of(run), "0,broken,45000000");
    assert_text(result_of(run, "level"), "warning");
    assert_contains(result_of(run, "message"), "vary enough to explain 39.1 ms");
    const char *marks[][2] = {{"text", "WARN  polls"},
                              {"markdown", "| WARN |"},
                              {"junit", "<system-out>warning: "},
                              {"github", "::warning "}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        assert_contains(
            output_of(gate(BUDGET, textf("after --baseline before --format %s", marks[i][0]))),
            marks[i][1]);
    assert_int_equal(gate(BUDGET ", max: 40ms", "after --baseline before").status, 1);
}

static void check_p(numbers a, numbers b, const char *expected)
{
    assert_text(textf("%.6f", rank_test(&a, &b)), expected);
    assert_text(textf("%.6f", rank_test(&b, &a)), expected);
}

/* From SciPy's mannwhitneyu: exact, by every permutation where there are ties, and asymptotic. */
TEST(p_values_are_those_of_scipy)
{
    check_p(NUMBERS(1, 2, 3, 4), NUMBERS(5, 6, 7, 8), "0.028571");
    check_p(NUMBERS(1, 2, 4, 7, 9), NUMBERS(3, 8, 10, 11, 12, 13), "0.051948");
    check_p(NUMBERS(1, 1, 2, 2, 3), NUMBERS(2, 3, 3, 4, 4, 4), "0.043290");
    check_p(NUMBERS(5, 5, 5, 5), NUMBERS(5, 5, 5, 5), "1.000000");
    double a[40], b[40];
    for (int i = 0; i < 40; i++) {
        a[i] = i % 10;
        b[i] = i % 13;
    }
    check_p(numbers_of(a, 40), numbers_of(b, 40), "0.118872");
}

TEST(the_median_of_an_even_count_is_between_the_middle_two)
{
    numbers values = NUMBERS(9, 1, 4, 2);
    assert_text(textf("%g", median(&values)), "3");
}

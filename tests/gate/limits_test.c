/* What keeps a budget and what breaks it. */
#include "support/gate.h"

#define LONGEST "metric: polls.max_ns, "
#define COUNT_POLLS "needs: [polls], sql: SELECT count(*) FROM polls, "

static const char *pair(int64_t before_ns, int64_t after_ns)
{
    save_run("before.bin", before_ns);
    save_run("after.bin", after_ns);
    return "after.bin --baseline before.bin";
}

TEST(max_and_min_include_the_limit)
{
    const char *run = save_run("run.bin", MS(5));
    assert_verdict(LONGEST "max: 5ms", run, "0,passed,5000000");
    assert_verdict(LONGEST "max: 4999999ns", run, "1,broken,5000000");
    assert_verdict(LONGEST "min: 5ms", run, "0,passed,5000000");
    assert_verdict(LONGEST "min: 5000001ns, max: 1s", run, "1,broken,5000000");
}

TEST(a_broken_budget_gives_the_value_the_limit_and_the_line)
{
    struct outcome run = gate(LONGEST "max: 2ms", save_run("run.bin", MS(5)));
    assert_text(result_of(run, "message"), "5.00 ms, over the max of 2.00 ms");
    assert_text(result_of(run, "offenders[0].file"), "src/main.rs");
    assert_text(result_of(run, "offenders[0].line"), "10");
    assert_text(result_of(gate(LONGEST "min: 9ms", "run.bin"), "offenders"), "[]");
}

TEST(rounding_does_not_hide_the_excess)
{
    struct outcome run = gate(LONGEST "max: 5ms", save_run("run.bin", MS(5) + 1));
    assert_contains(result_of(run, "message"), "(5000001 ns)");
}

TEST(an_increase_is_a_percentage_or_an_amount)
{
    const char *inputs = pair(MS(10), MS(12));
    assert_verdict(LONGEST "max_increase: 20%", inputs, "0,passed,12000000");
    assert_verdict(LONGEST "max_increase: 19.9%", inputs, "1,broken,12000000");
    assert_verdict(LONGEST "max_increase: 2ms", inputs, "0,passed,12000000");
    assert_verdict(LONGEST "max_increase: 1999us", inputs, "1,broken,12000000");
    assert_verdict(LONGEST "max_increase: 50%, max: 11ms", inputs, "1,broken,12000000");
    assert_verdict(LONGEST "max_increase: 0%", pair(MS(12), MS(10)), "0,passed,10000000");
}

/* In doubles, 29 / 100 * 100 is less than 29. */
TEST(an_increase_of_exactly_the_percentage_passes)
{
    assert_verdict(LONGEST "max_increase: 100%", pair(29, 58), "0,passed,58");
}

TEST(an_increase_under_ignore_below_is_noise)
{
    const char *inputs = pair(US(100), US(300));
    assert_verdict(LONGEST "max_increase: 10%, ignore_below: 201us", inputs, "0,passed,300000");
    assert_verdict(LONGEST "max_increase: 10%, ignore_below: 200us", inputs, "1,broken,300000");
}

TEST(from_a_baseline_of_zero_any_increase_counts)
{
    const char *inputs = pair(US(10), MS(20));
    assert_verdict("metric: long_polls.count, max_increase: 900%", inputs, "1,broken,1");
    assert_verdict("metric: long_polls.count, max_increase: 1%, ignore_below: 2", inputs,
                   "0,passed,1");
    assert_verdict("metric: long_polls.count, max_increase: 1%", pair(10, 20), "0,passed,0");
}

TEST(a_warning_does_not_fail_the_gate)
{
    const char *run = save_run("run.bin", MS(5));
    assert_verdict(LONGEST "max: 1ms, level: warning", run, "0,broken,5000000");
    assert_verdict("metric: blocking.count, max: 0, level: warning", run, "0,not_measured,null");
}

TEST(findings_of_a_severity_or_worse_are_forbidden)
{
    assert_verdict("findings: warning", save_run("a.bin", US(5)), "0,passed,0");
    assert_verdict("findings: warning", save_run("b.bin", MS(20)), "1,broken,1");
    assert_verdict("findings: critical", "b.bin", "0,passed,0");
    assert_verdict("findings: warning, max: 1", "b.bin", "0,passed,1");
    assert_verdict("findings: warning", save_run("c.bin", MS(80)), "1,broken,1");
    assert_text(result_of(gate("findings: critical", "c.bin"), "offenders[0].line"), "10");
}

TEST(a_query_is_a_budget_and_may_bring_its_own_evidence)
{
    const char *run = save_run("run.bin", MS(5));
    assert_verdict(COUNT_POLLS "max: 1", run, "0,passed,1");
    assert_verdict("needs: [polls], sql: SELECT sum(dur_ns) FROM polls, max: 4ms", run,
                   "1,broken,5000000");
    struct outcome broken = gate(
        COUNT_POLLS "max: 0, evidence: \"SELECT 'Here.' AS message, 'a.rs' AS file, 7 AS line\"",
        run);
    assert_text(result_of(broken, "offenders[0].message"), "Here.");
    assert_text(result_of(broken, "offenders[0].line"), "7");
}

/* Otherwise the first regression would look like an error of the tool. */
TEST(a_mistake_in_the_evidence_shows_while_the_budget_still_holds)
{
    const char *run = save_run("run.bin", MS(5));
    assert_refused(gate(COUNT_POLLS "max: 9, evidence: SELECT nope FROM polls", run), 2,
                   "budgets.yaml:2: ");
    assert_refused(gate(COUNT_POLLS "max: 9, evidence: SELECT dur_ns FROM polls", run), 2,
                   "a column named message");
}

TEST(what_is_within_the_limit_is_no_offender)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(10), MS(30), 0, 1, "src/slow.rs:1:1");
    trace_poll_at(t, MS(40), MS(43), 0, 2, "src/fine.rs:1:1");
    assert_lacks(result_of(gate(LONGEST "max: 5ms", save(t)), "offenders"), "src/fine.rs");
    assert_contains(result_of(gate(LONGEST "max: 2ms", "trace.bin"), "offenders"), "src/fine.rs");
}

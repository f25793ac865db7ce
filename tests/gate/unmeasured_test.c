/* Nothing passes without being measured. */
#include "support/gate.h"

#define NOT_MEASURED "1,not_measured,null"

static void check_missing(const char *budget, const char *inputs, const char *reason)
{
    assert_verdict(budget, inputs, NOT_MEASURED);
    assert_contains(result_of(gate(budget, inputs), "message"), reason);
    assert_verdict(textf("%s, if_missing: pass", budget), inputs, "0,skipped,null");
}

TEST(a_metric_that_was_not_recorded)
{
    check_missing("metric: blocking.count, max: 0", save_run("run.bin", 1), "not measured");
}

TEST(a_query_whose_needs_were_not_recorded)
{
    check_missing("needs: [sched_samples], sql: SELECT count(*) FROM samples, max: 0",
                  save_run("run.bin", 1), "not measured");
}

TEST(a_query_that_gives_null_or_no_row)
{
    check_missing("needs: [polls], sql: SELECT NULL, max: 0", save_run("run.bin", 1), "gave NULL");
    check_missing("needs: [polls], sql: SELECT 0 WHERE 0, max: 0", "run.bin", "no row");
}

LONG_TEST(a_selector_that_matches_nothing)
{
    save_run("run.bin", 1);
    check_missing("metric: polls.count, max: 9, runtime: io", "run.bin", "'io'");
    check_missing("metric: polls.count, max: 9, spawn_loc: db.rs", "run.bin", "'db.rs'");
    check_missing("metric: polls.count, max: 9, span: query", "run.bin", "'query'");
    check_missing("metric: polls.count, max: 9, from: 1s", "run.bin", "outside the trace");
}

TEST(too_few_observations)
{
    const char *run = save_run("run.bin", 7);
    assert_verdict("metric: polls.p99_ns, max: 1s, min_observations: 1", run, "0,passed,7");
    assert_contains(verdict_of(gate("metric: polls.p99_ns, max: 1s, min_observations: 2", run)),
                    "1,not_measured,");
    const char *query =
        "needs: [polls], sql: 'SELECT 0, 3 AS observations', max: 0, min_observations:";
    assert_verdict(textf("%s 3", query), run, "0,passed,0");
    assert_contains(result_of(gate(textf("%s 4", query), run), "message"), "only 3 of the 4");
}

TEST(findings_in_a_trace_without_polls)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    assert_contains(verdict_of(gate("findings: critical", save(t))), "1,not_measured,");
}

TEST(one_of_several_processes_lacks_the_data)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", "idle");
    trace_mark(t, MS(1));
    save_as(t, "runs/idle.bin");
    assert_verdict("metric: polls.count, max: 9", save_run("runs/busy.bin", 1), "0,passed,1");
    assert_contains(verdict_of(gate("metric: polls.count, max: 9", "runs")), "1,not_measured,");
    assert_contains(verdict_of(gate("findings: critical", "runs")), "1,not_measured,");
}

TEST(if_missing_excuses_neither_a_broken_limit_nor_a_wrong_query)
{
    const char *run = save_run("run.bin", 1);
    assert_verdict("metric: polls.count, max: 0, if_missing: pass", run, "1,broken,1");
    assert_refused(gate("needs: [spans], sql: SELECT nope, max: 0, if_missing: pass", run), 2,
                   "nope");
    assert_refused(gate("needs: [polls], sql: SELECT nope, span: a, max: 0, if_missing: pass", run),
                   2, "nope");
}

TEST(damaged_input_fails_unless_it_is_allowed)
{
    const struct buf *whole = read_file(sample_recording("healthy.bin"));
    write_bytes("cut.bin", whole->data, whole->length - 3);
    const char *budget = "metric: polls.count, min: 1";
    assert_refused(gate(budget, "cut.bin"), 3, "cut.bin");
    assert_refused(gate(budget, "healthy.bin --baseline cut.bin"), 3, "cut.bin");
    assert_refused(T9("gate", "--init", "cut.bin"), 3, "cut.bin");
    assert_contains(verdict_of(gate(budget, "cut.bin --allow-damaged")), "0,passed,");
}

TEST(an_empty_list_of_needs_is_refused)
{
    const char *run = save_run("run.bin", 1);
    assert_refused(gate("needs: [], sql: SELECT count(*) FROM samples, max: 0", run), 2, "needs");
    assert_refused(gate("needs: [], findings: critical", run), 2, "needs");
}

TEST(a_poll_that_never_ends_is_the_longest)
{
    const char *budgets[] = {"metric: polls.max_ns, max: 20ms",
                             "metric: polls.max_ns, max: 20ms, spawn_loc: db.rs, if_missing: pass",
                             "metric: polls.max_ns, max: 20ms, from: 2s, if_missing: pass"};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        struct outcome run = gate(budgets[i], save_hung_run("hung.bin"));
        assert_text(verdict_of(run), "1,broken,3000000000");
        assert_contains(result_of(run, "offenders[0].message"), "never ended");
        assert_text(result_of(run, "offenders[0].file"), "src/db.rs");
    }
}

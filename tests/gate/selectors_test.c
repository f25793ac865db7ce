/* Narrowing a budget. */
#include "support/gate.h"

#define TOTAL "metric: polls.total_ns, max: 1s, "

/* Polls of 1, 2, 4 and 8 ms, so that a total says which were counted. */
static const char *four_polls(void)
{
    struct trace *t = new_trace();
    trace_metadata(t, "runtime.front", "0");
    trace_metadata(t, "runtime.back", "1");
    trace_poll_at(t, MS(10), MS(11), 0, 1, "src/http.rs:1:5");
    trace_poll_at(t, MS(20), MS(22), 0, 2, "src/http.rs:10:5");
    trace_poll_start(t, MS(30), 1, 3, "src/my_http.rs:1:5");
    trace_span_enter(t, MS(31), 3, 1, "query");
    trace_span_exit(t, MS(33), 3, 1, "query");
    trace_span_close(t, MS(33), 1);
    trace_poll_end(t, MS(34), 1);
    trace_poll_at(t, MS(40), MS(48), 1, 4, "src/db/pool.rs:3:5");
    return save(t);
}

TEST(by_runtime)
{
    assert_verdict(TOTAL "runtime: front", four_polls(), "0,passed,3000000");
    assert_verdict(TOTAL "runtime: back", four_polls(), "0,passed,12000000");
}

TEST(by_whole_parts_of_a_spawn_location)
{
    const char *run = four_polls();
    assert_verdict(TOTAL "spawn_loc: http.rs", run, "0,passed,3000000");
    assert_verdict(TOTAL "spawn_loc: 'http.rs:1'", run, "0,passed,1000000");
    assert_verdict(TOTAL "spawn_loc: src/db/", run, "0,passed,8000000");
    assert_verdict(TOTAL "spawn_loc: ttp.rs", run, "1,not_measured,null");
}

TEST(by_span)
{
    assert_verdict(TOTAL "span: query", four_polls(), "0,passed,4000000");
    assert_verdict("metric: spans.p99_ns, max: 1ms, span: query", four_polls(), "1,broken,2000000");
}

TEST(by_a_window_from_the_start_of_the_process)
{
    const char *run = four_polls();
    assert_verdict(TOTAL "from: 5ms", run, "0,passed,14000000");
    assert_verdict(TOTAL "to: 15ms", run, "0,passed,3000000");
    assert_verdict(TOTAL "from: 5ms, to: 25ms", run, "0,passed,6000000");
    assert_verdict(TOTAL "from: 5ms, runtime: front", run, "0,passed,2000000");
    assert_verdict(TOTAL "runtime: front", textf("%s --from 5ms", run), "0,passed,2000000");
    assert_verdict(TOTAL "to: 25ms", textf("%s --from 5ms", run), "0,passed,6000000");
}

TEST(a_query_sees_only_the_selection)
{
    assert_verdict("needs: [polls], sql: SELECT count(*) FROM polls, max: 9, runtime: back",
                   four_polls(), "0,passed,2");
}

TEST(one_budget_does_not_narrow_the_next_in_a_trace_or_a_database)
{
    write_text("b.yaml", "budgets:\n- {" TOTAL "span: query}\n- {" TOTAL "}\n"
                         "- {" TOTAL "runtime: front}\n");
    const char *inputs[] = {four_polls(), "saved.db"};
    output_of(T9("import", inputs[0], "-o", inputs[1]));
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        assert_text(json_query(output_of(gate_file("b.yaml", inputs[i])),
                               "SELECT value ->> 'value' FROM json_each(:json, '$.budgets')"),
                    "4000000\n15000000\n3000000");
}

TEST(a_selector_that_the_analyzer_cannot_use_is_an_error)
{
    assert_refused(gate("metric: utilization.mean_pct, max: 50%, span: query", four_polls()), 2,
                   "budgets.yaml:2: utilization.mean_pct cannot be narrowed by span");
}

TEST(an_analyzer_of_your_own_has_a_gate_map)
{
    write_text("t9.yaml", "analyzers: [mine.yaml]\n");
    write_text("mine.yaml", "name: mine\nsettings: {limit: 3ms}\n"
                            "metrics: SELECT count(*) AS slow FROM polls WHERE dur_ns > :limit\n"
                            "gate:\n  narrow_by: [runtime]\n"
                            "  observations: SELECT count(*) FROM polls\n"
                            "  offenders: SELECT 'Over ' || :limit AS message\n");
    const char *inputs = textf("%s --config t9.yaml", four_polls());
    struct outcome run = gate("metric: mine.slow, max: 0", inputs);
    assert_text(verdict_of(run), "1,broken,2");
    assert_text(result_of(run, "observations"), "4");
    assert_text(result_of(run, "offenders[0].message"), "Over 3000000");
    assert_verdict("metric: mine.slow, max: 0, runtime: front", inputs, "0,passed,0");
    assert_refused(gate("metric: mine.slow, max: 0, span: query", inputs), 2, "cannot be narrowed");
}

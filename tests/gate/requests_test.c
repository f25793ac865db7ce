/* Kinds of request in budgets, diffs and fleets, on a Go service that has no spans. */
#include "support/gate.h"

static const char *depot(const char *name)
{
    return project_path(textf("samples/depot/%s.trace.gz", name));
}

/* Where main.stock asks for a database connection. */
#define POOL_LINE "37"

TEST(a_kind_is_judged_apart_from_the_others_and_names_its_line)
{
    assert_contains(
        verdict_of(gate("metric: requests.p50_ns, kind: main.quote, max: 40ms", depot("pool"))),
        "0,passed,31");
    struct outcome run =
        gate("metric: requests.p50_ns, kind: main.stock, max: 40ms", depot("pool"));
    assert_contains(verdict_of(run), "1,broken,648");
    assert_text(result_of(run, "key"), "requests.p50_ns, kind main.stock");
    assert_contains(result_of(run, "offenders[0].message"), "waiting for a database connection");
    assert_text(result_of(run, "offenders[0].line"), POOL_LINE);
}

TEST(findings_and_waits_follow_the_kind)
{
    assert_verdict("findings: critical, kind: main.stock", depot("pool"), "1,broken,1");
    assert_verdict("findings: critical, kind: main.quote", depot("pool"), "0,passed,0");
    assert_contains(
        verdict_of(gate("metric: waits.p99_ns, kind: main.quote, max: 50ms", depot("pool"))),
        "0,passed");
    assert_refused(gate("metric: polls.max_ns, kind: main.stock, max: 1s", depot("pool")), 2,
                   "cannot be narrowed by kind");
}

TEST(a_kind_that_does_not_exist_never_passes)
{
    struct outcome run = gate("findings: critical, kind: main.stok", depot("healthy"));
    assert_text(verdict_of(run), "1,not_measured,null");
    assert_contains(result_of(run, "message"), "no request is of the kind 'main.stok'");
}

TEST(a_program_that_lacks_the_kind_is_left_out)
{
    const char *both = textf("%s %s", sample_recording("healthy.bin"), depot("healthy"));
    assert_verdict("metric: requests.count, kind: main.report, min: 1", both, "0,passed,23");
}

TEST(init_gives_each_handler_a_budget_that_holds_on_more_healthy_traffic)
{
    const char *file = output_of(T9("gate", "--init", depot("healthy"), "--to", "1s"));
    assert_contains(file, "metric: requests.p50_ns\n    kind: \"main.stock\"\n    max: 42ms");
    assert_lacks(file, "(*conn).serve");
    assert_lacks(file, "main.report"); /* it has too few */
    write_text("b.yaml", file);
    assert_int_equal(T9("gate", "b.yaml", depot("healthy"), "--from", "1s").status, 0);
    assert_contains(T9("gate", "b.yaml", depot("pool")).out,
                    "FAIL  requests.p50_ns, kind main.stock");
}

TEST(findings_say_when_waiting_was_not_judged)
{
    struct trace *t = new_trace();
    for (int task = 1; task <= 10; task++) {
        trace_spawn(t, MS(task), task, "src/main.rs:1:1");
        trace_poll(t, MS(task), MS(task) + US(100), 0, task);
        trace_poll(t, MS(task + 100), MS(task + 100) + US(100), 0, task);
        trace_terminate(t, MS(task + 100) + US(100), task);
    }
    struct outcome run = gate("findings: critical", textf("%s --format text", save(t)));
    assert_int_equal(run.status, 0);
    assert_contains(run.out, "WARN  critical findings: 0, max 0; slow calls were not judged");
    assert_contains(gate("findings: critical", "trace.bin --format github").out, "::warning ");
    assert_verdict("metric: requests.p99_ns, max: 1s", "trace.bin", "1,not_measured,null");
    assert_contains(output_of(T9("diff", "trace.bin", "trace.bin")),
                    "Requests were not compared: none could be told apart in either run");
}

TEST(a_diff_opens_with_the_kind_and_its_line)
{
    const char *json = output_of(T9("diff", depot("healthy"), depot("pool"), "--format", "json"));
    assert_contains(json_at(json, "$.analyzers.verdict.text"),
                    "Why: the median of main.stock went from 20.7 ms to 64.9 ms, mostly at "
                    "depot/main.go:" POOL_LINE);
    assert_lacks(json_at(json, "$.analyzers.requests.tables.changed"), "main.quote");
    assert_lacks(json_at(json, "$.analyzers.verdict.text"), "not compared");
}

TEST(a_fleet_has_the_requests_that_ended_by_kind)
{
    const char *json = output_of(T9("fleet", depot("healthy"), "--format", "json"));
    assert_text(json_query(json, "SELECT value ->> 'kind', value ->> 'count' FROM json_each(:json, "
                                 "'$.analyzers.requests.tables.by_kind') LIMIT 2"),
                "main.stock,278\nmain.quote,163");
}

LONG_TEST(a_host_whose_requests_are_slow_stands_out)
{
    for (int host = 0; host < 24; host++) {
        const struct buf *trace = read_file(depot(host ? "healthy" : "pool"));
        write_bytes(textf("f/version=1/date=2026-01-01/service=depot/time=1200/instance=h%d/"
                          "boot=b%d/1-0.bin.gz",
                          host, host),
                    trace->data, trace->length);
    }
    const char *json = output_of(T9("fleet", "f", "--format", "json"));
    assert_contains(json_query(json, "SELECT value ->> 'host', value ->> 'what' FROM "
                                     "json_each(:json, '$.analyzers.hosts.tables.outliers')"),
                    "h0,the p50 of requests (main.stock)");
}

/* With a window as well, a budget is always measured in a narrowed view. */
static void check_same_as_narrowed(const char *metric, const char *selector, const char *inputs)
{
    note_case("%s, %s", metric, selector);
    const char *budget =
        textf("metric: %s, %s, min: 1%s", metric, selector, strstr(metric, "_ns") ? "ns" : "");
    struct outcome quick = gate(budget, inputs), slow = gate(textf("%s, to: 999s", budget), inputs);
    assert_contains(verdict_of(quick), "0,passed");
    assert_text(verdict_of(quick), verdict_of(slow));
    assert_text(result_of(quick, "observations"), result_of(slow, "observations"));
    assert_text(result_of(quick, "runs"), result_of(slow, "runs"));
}

LONG_TEST(durations_of_a_kind_or_a_span_are_those_of_a_view_narrowed_to_it)
{
    const char *depots = textf("%s %s", depot("pool"), depot("healthy"));
    for (const char *const *name = ARGS("count", "p50_ns", "p90_ns", "p99_ns", "max_ns"); *name;
         name++)
        check_same_as_narrowed(textf("requests.%s", *name), "kind: main.stock", depots);
    for (const char *const *name = ARGS("count", "p50_ns", "p99_ns", "max_ns"); *name; name++)
        check_same_as_narrowed(textf("spans.%s", *name), "span: order",
                               project_path("samples/orders"));
}

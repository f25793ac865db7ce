/* Budgets that t9 proposes, and those in docs/ci-and-fleets.md. */
#include "support/gate.h"

TEST(budgets_from_a_healthy_run_pass_it_and_catch_the_planted_sleep)
{
    output_of(T9("gate", "--init", sample_recording("healthy.bin"), "-o", "b.yaml"));
    assert_text(json_at(output_of(gate_file("b.yaml", "healthy.bin")), "$.passed"), "1");
    struct outcome run = gate_file("b.yaml", sample_recording("faulty.bin"));
    assert_contains(verdict_of(run), "1,broken,");
    assert_text(result_of(run, "name"), "blocking.max_ns");
    assert_contains(result_of(run, "offenders"),
                    textf("service.rs:%d)", planted_line("service.rs", "sleep")));
}

TEST(critical_findings_get_a_budget_unless_the_runs_may_have_some)
{
    const char *file = output_of(T9("gate", "--init", save_run("a.bin", MS(1))));
    assert_contains(file, "\n  - findings: critical\n");
    assert_lacks(output_of(T9("gate", "--init", "a.bin", "--force")), "findings:");
}

TEST(a_limit_is_three_times_the_worst_run_rounded_up)
{
    save_run("runs/a.bin", MS(10));
    save_run("runs/b.bin", MS(41));
    const char *file = output_of(T9("gate", "--init", "runs"));
    assert_contains(file, "# The worst run had 41.0 ms.\n  - metric: polls.max_ns\n    max: 130ms");
    assert_contains(file, "# blocking.max_ns was not measured");
    assert_int_equal(gate_file(write_text("b.yaml", file), "runs").status, 0);
}

TEST(only_what_could_be_recorded_is_said_to_be_missing_and_after_the_budgets)
{
    const char *file = output_of(T9("gate", "--init", sample_recording("tickets/healthy.jfr.gz")));
    assert_lacks(file, "polls");
    assert_contains(strstr(file, "- metric: "), "# spans.p99_ns was not measured");
}

/* Its one request waits this long between two polls. */
static const char *save_request(const char *path, const char *name, int waiting_ms)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", path);
    for (int poll = 0; poll < 2; poll++) {
        int64_t at = MS(1 + poll * (1 + waiting_ms));
        trace_poll(t, at, at + MS(1), 0, 1);
        trace_span_enter(t, at, 1, 5, name);
        trace_span_exit(t, at + MS(1), 1, 5, name);
    }
    trace_span_close(t, MS(3 + waiting_ms), 5);
    return save_as(t, path);
}

TEST(a_span_with_a_secret_in_its_name_gets_a_budget_under_its_masked_name)
{
    const char *file =
        output_of(T9("gate", "--init", save_request("a.bin", "/a?token=hunter2", 1)));
    assert_contains(file, "span: \"/a?token=[masked]\"\n    max: 9ms");
    assert_lacks(file, "hunter2");
    save_request("b.bin", "/a?token=another", 40);
    assert_verdict("metric: spans.p99_ns, span: '/a?token=[masked]', max: 9ms", "b.bin",
                   "1,broken,42000000");
    assert_verdict("metric: waits.max_ns, span: '/a?token=[masked]', max: 9ms", "b.bin",
                   "1,broken,40000000");
    assert_verdict("metric: requests.max_ns, kind: '/a?token=[masked]', max: 9ms", "b.bin",
                   "1,broken,42000000");
    assert_verdict("metric: spans.p99_ns, span: '/b?token=[masked]', max: 9ms", "b.bin",
                   "1,not_measured,null");
}

TEST(lock_waits_get_budgets_or_else_the_time_lost_does)
{
    const char *file =
        output_of(T9("gate", "--init", "--force", project_path("samples/inn/lock.bin.gz")));
    assert_contains(file, "- metric: waits.lock_p99_ns\n");
    assert_contains(file, "- metric: waits.lock_max_ns\n");
    assert_lacks(file, "waits.lost_ns");
    assert_contains(output_of(T9("gate", "--init", save_run("a.bin", MS(1)))),
                    "- metric: waits.lost_ns\n    max: 100ms");
}

TEST(options_that_only_a_gate_can_use_are_refused)
{
    save_run("a.bin", MS(1));
    assert_refused(T9("gate", "--init", "a.bin", "--report", "junit=t9.xml"), 2, "no --report");
    assert_refused(T9("gate", "--init", "a.bin", "--baseline", "a.bin"), 2, "no --baseline");
    assert_refused(T9("gate", "--init", "a.bin", "--format", "json"), 2, "YAML, not json");
    assert_refused(T9("gate", "--init", "a.bin", "-o", "b.json"), 2, "YAML, not json");
    assert_text(list_directory("."), "a.bin");
}

TEST(an_existing_file_is_replaced_only_by_force)
{
    write_text("b.yaml", "mine");
    assert_refused(T9("gate", "--init", save_run("a.bin", 1), "-o", "b.yaml"), 3, "--force");
    assert_text(buf_string(read_file("b.yaml")), "mine");
    output_of(T9("gate", "--init", "a.bin", "-o", "b.yaml", "--force"));
    assert_contains(buf_string(read_file("b.yaml")), "budgets:");
}

TEST(an_input_with_nothing_to_measure_gives_no_file)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    assert_refused(T9("gate", "--init", save(t)), 2, "no polls");
}

TEST(the_example_in_the_docs_tells_healthy_from_faulty)
{
    const char *page = buf_string(read_file(project_path("docs/ci-and-fleets.md")));
    write_text("b.yaml", next_code_block(&page, "yaml"));
    const char *healthy = sample_recording("depot/healthy.trace.gz");
    const char *faulty = sample_recording("depot/pool.trace.gz");
    assert_contains(output_of(T9("gate", "b.yaml", healthy, "--baseline", healthy)),
                    "Budgets: 4 passed; 1 run judged\n");
    assert_contains(T9("gate", "b.yaml", faulty, "--baseline", healthy).out,
                    next_code_block(&page, "text"));
}

TEST(an_unhealthy_run_is_taken_only_by_force)
{
    save_run("runs/a.bin", MS(1));
    save_run("runs/b.bin", MS(300));
    assert_refused(T9("gate", "--init", "runs", "-o", "b.yaml"), 2, "critical finding");
    assert_text(list_directory("."), "runs");
    assert_contains(output_of(T9("gate", "--init", "runs", "--force")), "max: 900ms");
    assert_refused(T9("gate", "--init", save_hung_run("hung.bin")), 2, "--force");
}

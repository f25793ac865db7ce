/* Budgets that t9 proposes, and those in docs/gates.md. */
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
    const char *page = buf_string(read_file(project_path("docs/gates.md")));
    write_text("b.yaml", next_code_block(&page, "yaml"));
    sample_recording("healthy.bin");
    sample_recording("faulty.bin");
    assert_contains(
        output_of(gate_file("b.yaml", "healthy.bin --baseline healthy.bin --format text")),
        "Budgets: 4 passed; 1 run judged\n");
    assert_contains(gate_file("b.yaml", "faulty.bin --baseline healthy.bin --format text").out,
                    "FAIL  no blocking in handlers");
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

/* The real recordings in samples/, against the faults that their program plants. */
#include "support/test.h"

static const char *reported_at(const char *fault, const char *table, const char *column)
{
    return json_query(report_of(sample_recording("faulty.bin")),
                      textf("SELECT DISTINCT %s FROM %s WHERE file LIKE '%%src/service.rs'"
                            " AND line = %d AND severity != 'info'",
                            column, table, planted_line("service.rs", fault)));
}

/* Whether a fault also stalls the runtime differs from one recording to the next. */
static const char *rules_at(const char *fault)
{
    return reported_at(fault, "all_findings", "rule");
}

TEST(the_planted_sleep_is_found_at_its_line)
{
    assert_contains(rules_at("sleep"), "blocked");
}

TEST(the_planted_mutex_is_found_at_its_line)
{
    const char *leader = strstr(rules_at("mutex"), "stall") ? "stall" : "blocked";
    assert_contains(rules_at("mutex"), "blocked");
    assert_text(reported_at("mutex", "findings", "rule"), leader);
    assert_contains(reported_at("mutex", "findings", "message"), "meanwhile: thread restock");
}

TEST(the_planted_computation_is_found_at_its_line)
{
    assert_contains(rules_at("cpu"), "on_cpu");
}

TEST(the_planted_leak_is_found_at_its_line)
{
    assert_contains(rules_at("leak"), "task_leak");
}

TEST(the_connection_pool_is_not_taken_for_a_leak)
{
    assert_text(rules_at("pool"), "");
}

TEST(the_healthy_run_has_nothing_to_warn_of)
{
    const char *report = report_of(sample_recording("healthy.bin"));
    assert_text(json_query(report, "SELECT message FROM findings WHERE severity != 'info'"), "");
    assert_text(json_at(report, "$.problems"), "[]");
    assert_metric(report, "tasks.leaking_sites", "0");
}

TEST(the_faulty_report_matches_its_golden_file)
{
    assert_golden("faulty.txt", output_of(analyze(sample_recording("faulty.bin"))));
}

TEST(the_healthy_report_matches_its_golden_file)
{
    assert_golden("healthy.txt", output_of(analyze(sample_recording("healthy.bin"))));
}

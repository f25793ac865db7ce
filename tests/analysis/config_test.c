/* --config, --set and one's own analyzers. */
#include "support/test.h"

#define CONFIGURED "trace.bin --config t9.yaml"
#define KINDS "SELECT kind, owner FROM sample_frames ORDER BY depth"

/* A poll of 3 ms and one of 8 ms, which sleeps. */
static void save_service(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(4), 0, 1);
    trace_poll(t, MS(5), MS(13), 0, 2);
    trace_sample(t, MS(6), SWITCH, 0,
                 STACK(CODE("ledger::post", "", 0), CODE("cart::pool::take", "src/pool.rs", 8)));
    save(t);
}

static struct outcome analyze_with(const char *config)
{
    save_service();
    write_text("t9.yaml", config);
    return analyze(CONFIGURED);
}

TEST(own_makes_a_dependency_ones_own_and_moves_the_blame)
{
    save_service();
    assert_sql("trace.bin", KINDS, "app,dependency\napp,own");
    write_text("t9.yaml", "own: [ledger]\n");
    assert_sql(CONFIGURED, KINDS, "app,own\napp,own");
    assert_sql(CONFIGURED, "SELECT own_symbol FROM stack_blame", "ledger::post");
}

TEST(own_matches_whole_crate_names)
{
    save_service();
    write_text("t9.yaml", "own: [led]\n");
    assert_sql(CONFIGURED, KINDS, "app,dependency\napp,own");
}

TEST(frame_rules_come_before_the_built_in_ones_on_a_trace_and_a_database)
{
    save_service();
    output_of(T9("import", "trace.bin", "-o", "saved.db"));
    write_text("t9.yaml", "frames:\n  - {file: 'pool\\.rs$', kind: allocator}\n");
    assert_sql(CONFIGURED, KINDS, "app,dependency\nallocator,");
    assert_sql("saved.db --config t9.yaml", KINDS, "app,dependency\nallocator,");
}

TEST(set_overrides_the_config_which_overrides_the_default)
{
    save_service();
    write_text("t9.yaml", "settings: {long_polls.threshold: 5 ms}\n");
    assert_metric(report_of("trace.bin"), "long_polls.count", "2");
    assert_metric(report_of(CONFIGURED), "long_polls.count", "1");
    assert_metric(report_of("--set long_polls.threshold=9000µs " CONFIGURED), "long_polls.count",
                  "0");
}

TEST(a_bad_setting_is_refused)
{
    save_service();
    assert_refused(analyze("trace.bin --set long_polls.treshold=1ms"), 2, "threshold");
    assert_refused(analyze("trace.bin --set long_polls.threshold=5"), 2, "5");
    assert_refused(analyze("trace.bin --set long_polls.threshold=5MiB"), 2, "5MiB");
}

TEST(ones_own_analyzer_is_found_relative_to_the_config)
{
    save_service();
    write_text("ci/t9.yaml", "analyzers: [checks/]\n");
    write_text("ci/checks/slow.yaml",
               "name: slow\ntitle: Slow\nabout: Slow polls\nneeds: [polls]\n"
               "settings: {limit: 5ms}\n"
               "metrics: SELECT count(*) AS count FROM polls WHERE dur_ns > :limit\n"
               "findings: |\n"
               "  SELECT 'too_slow' AS rule, 'critical' AS severity, process_id, start_ns,\n"
               "         'Too slow.' AS message, 'Hurry.' AS advice\n"
               "  FROM polls WHERE dur_ns > :limit\n");
    const char *report = report_of("trace.bin --config ci/t9.yaml --only slow");
    assert_metric(report, "slow.count", "1");
    assert_findings(report, "analyzer, rule, severity, start_ns", "slow,too_slow,critical,4000000");
    assert_contains(output_of(T9("analyzers", "--config", "ci/t9.yaml")), "Slow polls");
    for (int rows = 0; rows <= 1; rows++) {
        write_text("ci/checks/slow.yaml",
                   textf("name: slow\nonly_if: SELECT 1 LIMIT %d\n"
                         "findings: SELECT 'any' AS rule, 'info' AS severity, 'Any.' AS message\n",
                         rows));
        assert_findings(report_of("trace.bin --config ci/t9.yaml --only slow"), "rule",
                        rows ? "any" : "");
    }
}

TEST(bad_sql_in_an_analyzer_names_its_file_and_line)
{
    write_text("bad.yaml", "name: bad\ntitle: Bad\nabout: Bad\nmetrics: SELECT nope FROM polls\n");
    assert_refused(analyze_with("analyzers: [bad.yaml]\n"), 2, "bad.yaml:4");
}

TEST(an_error_in_the_config_names_its_file_and_line)
{
    assert_refused(analyze_with("own: [a]\nframes: {]\n"), 2, "t9.yaml:2");
    assert_refused(analyze_with("own: [a]\n\nsetings: {}\n"), 2, "t9.yaml:3");
    assert_refused(analyze_with("frames:\n  - {symbol: '(', kind: libc}\n"), 2, "t9.yaml:2");
    assert_refused(analyze_with("settings:\n  long_polls.threshold: soon\n"), 2, "t9.yaml:2");
    assert_refused(analyze_with("\nanalyzers: [absent.yaml]\n"), 2, "t9.yaml:2");
}

TEST(a_misspelling_in_the_config_gets_the_nearest_name)
{
    assert_refused(analyze_with("setings: {}\n"), 2, "settings");
    assert_refused(analyze_with("frames: [{symbol: a, kind: alocator}]\n"), 2, "allocator");
}

TEST(an_empty_config_changes_nothing_and_a_missing_one_is_refused)
{
    const char *configured = output_of(analyze_with("# nothing yet\n"));
    assert_text(configured, output_of(analyze("trace.bin")));
    assert_refused(analyze("trace.bin --config absent.yaml"), 2, "absent.yaml");
}

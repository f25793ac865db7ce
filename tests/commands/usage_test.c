/* Help, usage errors, exit codes and where output goes. */
#include "support/test.h"

static const char *slow_trace(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(201), 0, 1);
    return save(t);
}

TEST(help_lists_the_commands_and_each_has_its_own)
{
    static const char *const commands[] = {"analyze", "sql", "import", "schema", "analyzers"};
    const char *help = output_of(T9("--help"));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(help, textf("  %s ", commands[i]));
        assert_contains(output_of(T9(commands[i], "--help")), textf("Usage: t9 %s", commands[i]));
    }
    assert_contains(output_of(T9("--version")), "t9 ");
}

TEST(missing_arguments_are_bad_usage)
{
    assert_refused(run_t9(NULL, (const char *const[]){NULL}, ""), 2, "Usage");
    assert_refused(T9("analyze"), 2, "t9");
    assert_refused(T9("sql", "SELECT 1"), 2, "t9");
    assert_refused(T9("analyze", slow_trace(), "--format"), 2, "--format");
}

TEST(a_misspelt_name_gets_the_nearest_valid_one)
{
    assert_refused(T9("analize", slow_trace()), 2, "analyze");
    assert_refused(analyze("trace.bin --stritc"), 2, "--strict");
    assert_refused(analyze("trace.bin --format jsno"), 2, "json");
    assert_refused(analyze("trace.bin --only long_pols"), 2, "long_polls");
    assert_refused(T9("schema", "pols"), 2, "polls");
    assert_refused(T9("analyzers", "delais"), 2, "delays");
}

TEST(a_format_of_another_command_is_refused)
{
    assert_refused(T9("analyze", slow_trace(), "--format", "csv"), 2, "csv");
}

TEST(options_may_stand_anywhere)
{
    const char *expected = report_of(slow_trace());
    assert_text(output_of(T9("analyze", "trace.bin", "--format=json")), expected);
    assert_text(output_of(T9("--format", "json", "analyze", "trace.bin")), expected);
}

TEST(analyze_succeeds_whatever_it_finds_and_is_plain_off_a_terminal)
{
    struct outcome run = analyze(slow_trace());
    assert_contains(output_of(run), "CRITICAL");
    assert_lacks(run.out, "\x1b");
    assert_text(run.err, "");
}

TEST(only_leaves_out_the_other_analyzers)
{
    slow_trace();
    const char *report = report_of("trace.bin --only polls,delays");
    assert_text(json_at(report, "$.version"), "1");
    assert_metric(report, "polls.count", "1");
    assert_metric(report, "long_polls.count", "missing");
    assert_findings(report, "count(*)", "0");
}

TEST(output_and_reports_go_to_their_files)
{
    slow_trace();
    assert_text(output_of(analyze("trace.bin -o out.txt --report json=out.json")), "");
    assert_text(buf_string(read_file("out.txt")), output_of(analyze("trace.bin")));
    assert_text(buf_string(read_file("out.json")), report_of("trace.bin"));
    assert_text(list_directory("."), "out.json out.txt trace.bin");
}

TEST(a_failure_midway_leaves_the_old_output_whole)
{
    write_text("out.csv", "old");
    struct outcome run = T9("sql", "--format", "csv", "SELECT 1 UNION ALL SELECT json('{')",
                            slow_trace(), "-o", "out.csv");
    assert_refused(run, 2, "JSON");
    assert_text(buf_string(read_file("out.csv")), "old");
    assert_text(list_directory("."), "out.csv trace.bin");
}

TEST(unwritable_output_is_an_io_error)
{
    assert_refused(T9("analyze", slow_trace(), "-o", "absent/out.txt"), 3, "absent/out.txt");
}

TEST(schema_and_analyzers_describe_themselves)
{
    assert_contains(output_of(T9("schema")), "stack_frames");
    assert_contains(output_of(T9("schema", "polls")), "delay_ns");
    assert_contains(output_of(T9("analyzers")), "long_polls");
    const char *definition = output_of(T9("analyzers", "long_polls"));
    assert_contains(definition, "threshold");
    assert_contains(definition, "SELECT");
}

TEST(arguments_in_the_wrong_order_are_put_right)
{
    const char *trace = sample_recording("healthy.bin");
    assert_refused(T9("sql", trace, "SELECT 1"), 2, "give the query first");
    assert_refused(T9("gate", trace, "budgets.yaml"), 2, "give the budgets file first");
    assert_refused(T9("schema", trace), 2, "takes no input");
}

TEST(a_half_remembered_option_is_completed)
{
    const char *trace = sample_recording("healthy.bin");
    assert_refused(T9("analyze", trace, "--html"), 2, "'--format html'");
    assert_refused(T9("analyze", trace, "--set", "threshold=5ms"), 2, "long_polls.threshold");
    assert_refused(T9("analyze", trace, "--format", "pdf"), 2, "use text, json, markdown or html");
}

TEST(the_extension_of_the_output_chooses_its_format)
{
    const char *trace = sample_recording("healthy.bin");
    output_of(T9("analyze", trace, "-o", "report.json"));
    assert_text(read_file("report.json")->data, report_of(trace));
    output_of(T9("analyze", trace, "-o", "report.json", "--format", "text"));
    assert_text(read_file("report.json")->data, output_of(analyze(trace)));
}

TEST(a_query_of_what_was_not_recorded_gets_a_note)
{
    const char *trace = sample_recording("healthy.bin");
    assert_contains(sql(trace, "SELECT count(*) FROM spans").err, "no spans were recorded");
    assert_text(sql(trace, "SELECT count(*) FROM polls").err, "");
}

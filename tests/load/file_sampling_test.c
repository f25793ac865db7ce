/* --sample: which files it reads, and that its gaps are never mistaken for faults. */
#include "support/test.h"

#define NOTE "--sample read 4 of 12 files"

/* Each segment ends the poll, span and tasks that the one before it began. */
static void write_segments(const char *boot_id)
{
    for (int i = 0; i < 12; i++) {
        struct trace *t = new_trace();
        int64_t start = MS(2000 * i + 1), end = start + MS(1999);
        if (boot_id)
            trace_metadata(t, "boot_id", boot_id);
        trace_span_exit(t, start, 1, 7, "request");
        trace_poll_end(t, start, 0);
        for (int task = 10; task < 60; task++) {
            if (i > 0)
                trace_terminate(t, start + 1, 100 * (i - 1) + task);
            trace_spawn(t, end - 1, 100 * i + task, DEFAULT_LOC);
        }
        trace_poll(t, start + MS(5), start + MS(5) + US(5), 0, 2);
        trace_poll_start(t, end, 0, 1, DEFAULT_LOC);
        trace_span_enter(t, end, 1, 7, "request");
        save_as(t, textf("d/trace.%d.bin", i));
    }
}

TEST(traces_are_taken_at_even_steps_in_the_order_of_their_numbers)
{
    write_segments("boot");
    write_text("d/README", "no trace");
    write_text("d/trace.4.log", "nor this");
    assert_sql("d --sample 4", "SELECT path FROM inputs",
               "d/trace.0.bin\nd/trace.3.bin\nd/trace.6.bin\nd/trace.9.bin");
    assert_sql("d --sample 4", "SELECT count FROM problems WHERE kind = 'sampled'", "8");
}

TEST(a_sample_of_everything_is_no_sample)
{
    write_segments("boot");
    assert_sql("d --sample 12", "SELECT count(*) FROM problems WHERE kind = 'sampled'", "0");
    assert_sql("d --sample 99", "SELECT count(*), count(DISTINCT process_id) FROM inputs", "12,1");
}

TEST(nothing_is_paired_or_blamed_across_a_skipped_file)
{
    for (int has_boot_id = 0; has_boot_id < 2; has_boot_id++) {
        write_segments(has_boot_id ? "boot" : NULL);
        assert_sql("d --sample 4", "SELECT max(dur_ns) FROM polls", "5000");
        assert_sql("d --sample 4", "SELECT count(dur_ns) FROM spans", "0");
        const char *report = report_of("d --sample 4 --strict");
        assert_lacks(report, "missing_segment");
        assert_metric(report, "tasks.leaking_sites", "0");
        assert_text(json_query(report, "SELECT rule FROM all_findings WHERE severity != 'info'"),
                    "");
    }
}

TEST(neighbours_in_a_sample_are_still_joined)
{
    write_segments("boot");
    assert_sql("d --sample 9", "SELECT count(*) FROM inputs GROUP BY process_id", "3\n3\n3");
    assert_sql("d --sample 9", "SELECT count(*) FROM polls WHERE dur_ns = 1000000", "6");
}

TEST(every_format_says_so)
{
    static const char *const options[] = {"--format text", "--format json", "--format markdown",
                                          "--format html", "--process 3"};
    write_segments("boot");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_contains(output_of(analyze(textf("d --sample 4 %s", options[i]))),
                        "read 4 of 12 files");
    assert_contains(sql("d --sample 4", "SELECT 1").err, "warning: " NOTE);
}

TEST(the_commands_in_a_report_repeat_it)
{
    const char *trace = sample_recording("faulty.bin");
    assert_contains(output_of(analyze(textf("%s --sample 1 --jobs 2", trace))),
                    "t9 explain faulty.bin --sample 1 --poll");
}

TEST(a_saved_sample_says_so_and_does_not_pass_a_gate)
{
    write_segments("boot");
    write_text("budgets.yaml", "budgets: [{metric: polls.max_ns, max: 1s}]");
    output_of(T9("import", "d", "--sample", "4", "-o", "run.db"));
    assert_contains(output_of(analyze("run.db")), "Sampled: " NOTE);
    assert_refused(T9("gate", "budgets.yaml", "run.db"), 3, NOTE);
    assert_contains(T9("gate", "budgets.yaml", "run.db", "--allow-damaged").err, "warning: " NOTE);
    assert_refused(T9("gate", "budgets.yaml", "d", "--sample", "4"), 2, "takes no --sample");
}

/* --from, --to and --process. */
#include "support/test.h"

/* The process starts at 1 s, and is parked from 1.1 s to 1.3 s. Task 2 is woken at 1.05 s. */
static const char *timeline(void)
{
    struct trace *t = new_trace();
    trace_clock_sync(t, MS(1000), 86400 * SECOND);
    trace_poll(t, MS(1000), MS(1100), 0, 1);
    trace_wake(t, MS(1050), 1, 2);
    trace_park(t, MS(1100), 0, MS(100));
    trace_unpark(t, MS(1300), 0, MS(100));
    trace_poll(t, MS(1300), MS(1400), 0, 2);
    trace_poll(t, MS(1450), MS(1500), 0, 3);
    return save(t);
}

static void two_processes(void)
{
    timeline();
    struct trace *t = new_trace();
    trace_poll(t, MS(5000), MS(5007), 0, 1);
    trace_poll(t, MS(5320), MS(5329), 0, 1);
    save_as(t, "later.bin");
}

TEST(what_overlaps_a_window_is_kept_whole_with_its_id_and_delay)
{
    timeline();
    assert_sql("trace.bin --from 350ms --to 0.36s", "SELECT poll_id, dur_ns, delay_ns FROM polls",
               "2,100000000,250000000");
}

TEST(either_end_of_a_window_may_be_left_open)
{
    timeline();
    assert_sql("trace.bin --from 200ms", "SELECT poll_id FROM polls", "2\n3");
    assert_sql("trace.bin --to 200ms", "SELECT poll_id FROM polls", "1");
}

TEST(utilization_is_clipped_to_the_window)
{
    timeline();
    const char *report = report_of("trace.bin --from 150ms --to 350ms");
    assert_metric(report, "utilization.mean_pct", "25");
    assert_metric(report, "summary.duration_ns", "200000000");
}

TEST(a_window_may_be_given_in_wall_clock_time)
{
    timeline();
    assert_sql("trace.bin --from 1970-01-02T01:00:00.42+01:00", "SELECT poll_id FROM polls", "3");
}

TEST(an_offset_counts_from_each_processs_own_start)
{
    two_processes();
    assert_sql("trace.bin later.bin --from 310ms --to 330ms", "SELECT poll_id FROM polls", "2\n5");
}

TEST(a_bad_window_is_refused)
{
    timeline();
    assert_refused(analyze("trace.bin --from 3"), 2, "--from");
    assert_refused(analyze("trace.bin --from 300ms --to 100ms"), 2, "--to");
}

TEST(metrics_pool_over_processes_unless_one_is_chosen)
{
    two_processes();
    assert_metric(report_of("trace.bin later.bin"), "polls.count", "5");
    assert_metric(report_of("trace.bin later.bin --process 2"), "polls.max_ns", "9000000");
    assert_sql("trace.bin later.bin --process 2", "SELECT process_id, poll_id FROM polls",
               "2,4\n2,5");
    assert_refused(analyze("trace.bin later.bin --process 3"), 2, "process");
}

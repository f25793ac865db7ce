/* Polls, parks, active periods and utilization. */
#include "support/test.h"

#define PARKS "SELECT worker_id, start_ns, dur_ns FROM parks ORDER BY 1, 2"
#define UNFINISHED "SELECT sum(count) FROM problems WHERE kind = 'unfinished_poll'"

TEST(a_poll_needs_its_end_to_be_the_workers_next_event)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(1), 0, 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(4), 0, 2);
    trace_poll_start(t, MS(5), 0, 3, DEFAULT_LOC);
    trace_park(t, MS(6), 0, 0);
    trace_poll_end(t, MS(7), 0);
    assert_sql(save(t), "SELECT task_id, dur_ns FROM polls", "2,2000000");
    assert_sql("trace.bin", UNFINISHED, "2");
}

TEST(an_event_of_a_later_batch_can_come_between_a_start_and_its_end)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(4), 0, 1);
    trace_poll(t, MS(6), MS(7), 0, 2);
    trace_batch(t);
    trace_park(t, MS(2), 0, 0);
    assert_sql(save(t), "SELECT task_id, dur_ns FROM polls", "2,1000000");
    assert_sql("trace.bin", UNFINISHED, "1");
}

TEST(polls_and_recorded_delays_may_be_too_long_for_32_bits)
{
    struct trace *t = new_trace();
    trace_poll(t, SECOND, SECOND + (INT64_C(1) << 32), 0, 1);
    for (int64_t i = 0; i < 3; i++) {
        TRACE_EVENT(t, "PollStartEvent", (9 + i) * SECOND, F_INT("worker_id", 0),
                    F_INT("task_id", 2), F_INT("scheduling_delay_ns", INT32_MAX - 1 + i));
        trace_poll_end(t, (9 + i) * SECOND + 5, 0);
    }
    assert_sql(save(t), "SELECT dur_ns, delay_ns FROM polls",
               "4294967296,\n5,2147483646\n5,2147483647\n5,2147483648");
}

TEST(polls_are_numbered_by_start_and_then_worker)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(2), MS(3), 2, 1);
    trace_poll(t, MS(2), MS(9), 0, 2);
    trace_poll(t, MS(1), MS(5), 1, 3);
    assert_sql(save(t), "SELECT poll_id, worker_id FROM polls ORDER BY 1", "1,1\n2,0\n3,2");
}

TEST(the_blocking_pool_and_unknown_are_not_workers)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(2), BLOCKING_POOL, 1);
    trace_poll(t, MS(1), MS(2), UNKNOWN_WORKER, 2);
    trace_poll(t, MS(1), MS(2), 252, 3);
    assert_sql(save(t), "SELECT worker_id FROM workers", "252");
    assert_sql("trace.bin", "SELECT task_id FROM polls", "3");
}

TEST(a_poll_open_for_a_second_is_a_warning_at_its_blocking_stack)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(10), 0, 1, DEFAULT_LOC);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(CODE("cart::hang", "src/cart.rs", 21)));
    trace_poll_start(t, MS(10) + 1, 1, 2, DEFAULT_LOC);
    trace_mark(t, MS(1010));
    save(t);
    const char *report = report_of("trace.bin --only long_polls");
    assert_metric(report, "long_polls.open", "1");
    assert_findings(report, "rule, severity, dur_ns, file, line",
                    "open_poll,warning,1000000000,src/cart.rs,21");
    assert_sql("trace.bin", UNFINISHED, "2");
}

TEST(long_polls_are_graded_by_length)
{
    struct trace *t = new_trace();
    trace_poll_at(t, MS(1), MS(1) + US(900), 0, 1, "src/a.rs:1:1");
    trace_poll_at(t, MS(10), MS(19), 0, 2, "src/b.rs:2:1");
    trace_poll_at(t, MS(20), MS(30), 0, 3, "src/c.rs:3:1");
    trace_poll_at(t, MS(40), MS(90), 0, 4, "src/d.rs:4:1");
    save(t);
    const char *report = report_of("trace.bin --only long_polls");
    assert_metric(report, "long_polls.count", "3");
    assert_metric(report, "long_polls.total_ns", "69000000");
    assert_findings(report, "severity, start_ns, file, line",
                    "critical,39000000,src/d.rs,4\nwarning,19000000,src/c.rs,3");
}

TEST(percentiles_are_by_nearest_rank)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 150; i++)
        trace_poll(t, MS(i), MS(i) + US(151 - i), i % 2, i);
    const char *report = report_of(save(t));
    assert_metric(report, "polls.count", "150");
    assert_metric(report, "polls.p50_ns", "75000");
    assert_metric(report, "polls.p99_ns", "149000");
    assert_metric(report, "polls.max_ns", "150000");
}

TEST(a_park_is_dropped_when_a_poll_or_another_park_comes_first)
{
    struct trace *t = new_trace();
    trace_park(t, MS(1), 0, 0);
    trace_poll(t, MS(2), MS(3), 0, 1);
    trace_park(t, MS(4), 0, 0);
    trace_park(t, MS(5), 0, 0);
    trace_unpark(t, MS(8), 0, 0);
    assert_sql(save(t), PARKS, "0,5000000,3000000");
}

TEST(parks_reach_to_both_ends_of_the_process)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    trace_unpark(t, MS(4), 0, 0);
    trace_park(t, MS(6), 0, MS(1));
    trace_mark(t, MS(11));
    assert_sql(save(t), PARKS, "0,1000000,3000000\n0,6000000,5000000");
    assert_sql("trace.bin", "SELECT observed_ns, parked_ns FROM workers", "10000000,8000000");
}

TEST(an_earlier_sample_shows_that_a_worker_was_not_parked_from_the_start)
{
    struct trace *t = new_trace();
    trace_mark(t, MS(1));
    trace_sample(t, MS(2), ON_CPU, 0, STACK(LIBC("memcpy")));
    trace_unpark(t, MS(40), 0, MS(30));
    trace_poll(t, MS(41), MS(42), 0, 1);
    assert_sql(save(t), "SELECT observed_ns, parked_ns FROM workers", "2000000,0");
}

TEST(an_active_period_needs_one_thread_at_both_ends)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, MS(100));
    trace_park(t, MS(5), 0, MS(103));
    trace_unpark(t, MS(6), 0, MS(103));
    trace_park_on(t, MS(9), 0, 777, MS(104));
    assert_sql(save(t), "SELECT start_ns, dur_ns, cpu_ns FROM actives", "1000000,4000000,3000000");
}

TEST(the_cpu_ratio_is_a_ratio_of_sums)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    trace_park(t, MS(2), 0, MS(1));
    trace_unpark(t, MS(3), 0, MS(1));
    trace_park(t, MS(12), 0, MS(2));
    assert_metric(report_of(save(t)), "utilization.cpu_pct", "20");
}

TEST(utilization_pools_observed_time_and_a_late_worker_is_not_idle)
{
    struct trace *t = new_trace();
    trace_park(t, MS(10), 0, 0);
    trace_unpark(t, MS(70), 0, 0);
    trace_poll(t, MS(70), MS(90), 0, 1);
    trace_poll(t, MS(70), MS(90), 1, 2);
    const char *report = report_of(save(t));
    assert_metric(report, "utilization.mean_pct", "40");
    assert_metric(report, "utilization.max_pct", "100");
}

TEST(the_busiest_short_window_shows_a_burst)
{
    struct trace *t = new_trace();
    trace_park(t, MS(1), 0, 0);
    trace_unpark(t, MS(470), 0, 0);
    trace_park(t, MS(550), 0, MS(80));
    trace_mark(t, MS(1001));
    const char *report = report_of(save(t));
    assert_metric(report, "utilization.mean_pct", "8");
    assert_metric(report, "utilization.busiest_100ms_pct", "80");
}

TEST(kernel_wait_is_null_where_it_was_not_measured)
{
    struct trace *t = new_trace();
    trace_park(t, MS(1), 0, 0);
    trace_unpark(t, MS(2), 0, 0);
    trace_park(t, MS(3), 0, 0);
    trace_unpark_on(t, MS(30), 0, TID_OF(0), 0, MS(12));
    assert_sql(save(t), "SELECT dur_ns, sched_wait_ns FROM parks", "1000000,\n27000000,12000000");
    const char *report = report_of("trace.bin --only kernel_wait");
    assert_metric(report, "kernel_wait.max_ns", "12000000");
    assert_findings(report, "rule, severity", "kernel_wait,info");
    assert_findings(report_of("trace.bin --only kernel_wait --set kernel_wait.lost_warning=12ms"),
                    "severity", "warning");
}

TEST(metadata_names_each_workers_runtime)
{
    struct trace *t = new_trace();
    trace_metadata(t, "runtime.front", "0,2");
    trace_metadata(t, "runtime.back", "1");
    for (int worker = 0; worker < 3; worker++)
        trace_poll(t, MS(1), MS(2), worker, worker + 1);
    assert_sql(save(t), "SELECT runtime FROM workers ORDER BY worker_id", "front\nback\nfront");
}

TEST(dummy_queue_depths_are_not_reported)
{
    struct trace *t = new_trace();
    trace_metadata(t, "tokio.local_queue", "false");
    trace_poll(t, MS(1), MS(2), 0, 1);
    assert_metric(report_of(save(t)), "queues.local_max", "null");
}

/* Scheduling delay: how long a ready task waited for its poll. */
#include "support/test.h"

#define LAST_DELAY                                                                                 \
    "SELECT ready_by, delay_ns, waker_task_id FROM polls WHERE task_id = 1"                        \
    " ORDER BY start_ns DESC LIMIT 1"
#define LAST_REASON                                                                                \
    "SELECT delay_ns, unmeasured FROM polls WHERE task_id = 1 ORDER BY start_ns DESC LIMIT 1"

/* Worker 0 is observed from 10 ms, and polls task 1 from then until 20 ms. */
static struct trace *polled_once(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(20), 0, 1);
    return t;
}

static const char *poll_again(struct trace *t, int ms)
{
    trace_poll(t, MS(ms), MS(ms + 1), 0, 1);
    return save(t);
}

static const char *poll_with_recorded_delay(struct trace *t, int ms, struct wire_field delay)
{
    TRACE_EVENT(t, "PollStartEvent", MS(ms), F_INT("worker_id", 0), F_INT("task_id", 1),
                F_POOLED("spawn_loc", DEFAULT_LOC), delay);
    trace_poll_end(t, MS(ms + 1), 0);
    return save(t);
}

TEST(a_first_poll_is_ready_from_its_spawn)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    trace_spawn(t, MS(2), 1, DEFAULT_LOC);
    trace_wake(t, MS(5), 9, 1);
    assert_sql(poll_again(t, 8), LAST_DELAY, "spawn,6000000,");
}

TEST(the_earliest_wake_counts)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    trace_wake(t, MS(27), 9, 1);
    assert_sql(poll_again(t, 30), LAST_DELAY, "wake,8000000,8");
}

TEST(a_poll_uses_up_all_earlier_wakes)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    trace_wake(t, MS(27), 9, 1);
    poll_again(t, 30);
    assert_sql(poll_again(t, 40), LAST_REASON, ",no_wake");
}

TEST(a_wake_at_the_very_start_belongs_to_that_poll)
{
    struct trace *t = polled_once();
    trace_poll(t, MS(30), MS(31), 0, 1);
    trace_wake(t, MS(30), 8, 1);
    assert_sql(save(t), LAST_DELAY, "wake,0,8");
}

TEST(a_task_that_wakes_itself_is_ready_from_the_end_of_its_poll)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(12), 1, 1);
    trace_wake(t, MS(25), 9, 1);
    assert_sql(poll_again(t, 30), LAST_DELAY, "self,10000000,1");
}

TEST(a_wake_during_the_previous_poll_counts_from_its_end)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(12), 8, 1);
    assert_sql(poll_again(t, 23), LAST_DELAY, "wake,3000000,8");
}

TEST(the_previous_poll_absorbed_its_wakes_if_another_came_after)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(12), 8, 1);
    trace_wake(t, MS(28), 9, 1);
    assert_sql(poll_again(t, 30), LAST_DELAY, "wake,2000000,9");
}

TEST(a_delay_is_never_negative)
{
    struct trace *t = polled_once();
    trace_poll(t, MS(10), MS(11), 1, 2);
    trace_wake(t, MS(12), 1, 1);
    trace_poll(t, MS(19), MS(21), 1, 1);
    assert_sql(save(t), LAST_DELAY, "self,0,1");
}

TEST(a_delay_has_no_upper_limit)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(21), 0, 1);
    assert_sql(poll_again(t, 7021), LAST_DELAY, "wake,7000000000,");
    const char *report = report_of("trace.bin --only delays");
    assert_metric(report, "delays.max_ns", "7000000000");
    assert_metric(report, "delays.unmeasured_pct", "50");
    assert_findings(report, "rule, severity, file, line",
                    "scheduling_delay,critical,src/main.rs,10");
}

TEST(a_delay_after_an_unfinished_poll_is_unknown)
{
    struct trace *t = polled_once();
    trace_poll_start(t, MS(21), 0, 1, DEFAULT_LOC);
    trace_wake(t, MS(25), 8, 1);
    assert_sql(poll_again(t, 30), LAST_REASON, ",after_unfinished");
}

TEST(a_wake_from_before_some_worker_was_observed_is_not_trusted)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    trace_poll(t, MS(25), MS(26), 1, 2);
    assert_sql(poll_again(t, 30), LAST_REASON, ",lost_events");
    trace_wake(t, MS(35), 8, 1);
    assert_sql(poll_again(t, 40), LAST_REASON, "5000000,");
}

TEST(a_late_worker_of_another_runtime_hides_nothing)
{
    struct trace *t = polled_once();
    trace_metadata(t, "runtime.front", "0");
    trace_metadata(t, "runtime.back", "1");
    trace_wake(t, MS(22), 8, 1);
    trace_poll(t, MS(25), MS(26), 1, 2);
    assert_sql(poll_again(t, 30), LAST_REASON, "8000000,");
}

TEST(a_worker_known_only_from_samples_makes_delays_unknown)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    trace_sample(t, MS(23), ON_CPU, 1, STACK(LIBC("memcpy")));
    assert_sql(poll_again(t, 30), LAST_REASON, ",lost_events");
}

/* Worker 1 appears two seconds in, and parks 5 ms later with the given CPU time. */
static const char *with_late_worker(int64_t cpu_ns)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    trace_poll(t, MS(2010), MS(2011), 1, 2);
    trace_park(t, MS(2015), 1, cpu_ns);
    return poll_again(t, 30);
}

TEST(a_late_worker_with_little_cpu_time_is_new_not_lost)
{
    assert_sql(with_late_worker(MS(15) - 1), LAST_REASON, "8000000,");
    assert_sql(with_late_worker(MS(15)), LAST_REASON, ",lost_events");
}

TEST(a_delay_that_the_runtime_recorded_wins)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    struct wire_field delay = F_NUMBER("scheduling_delay_ns", WIRE_VARINT | WIRE_OPTIONAL, 1234);
    assert_sql(poll_with_recorded_delay(t, 30, delay), LAST_DELAY, "wake,1234,8");
}

TEST(a_recorded_delay_that_no_wake_explains_is_the_runtimes)
{
    struct wire_field delay = F_NUMBER("scheduling_delay_ns", WIRE_VARINT | WIRE_OPTIONAL, 1234);
    assert_sql(poll_with_recorded_delay(polled_once(), 30, delay), LAST_DELAY, "runtime,1234,");
    assert_metric(report_of("trace.bin"), "delays.max_ns", "1234");
}

TEST(an_absent_recorded_delay_falls_back_on_wakes)
{
    struct trace *t = polled_once();
    trace_wake(t, MS(22), 8, 1);
    struct wire_field delay = F_ABSENT("scheduling_delay_ns", WIRE_VARINT);
    assert_sql(poll_with_recorded_delay(t, 30, delay), LAST_DELAY, "wake,8000000,8");
}

TEST(without_wakes_delays_are_not_measured_rather_than_zero)
{
    const char *report = report_of(poll_again(polled_once(), 30));
    assert_metric(report, "delays.p99_ns", "null");
    assert_text(json_at(report, "$.analyzers.delays.status"), "not_measured");
    assert_contains(json_at(report, "$.analyzers.delays.reason"), "wake");
}

TEST(a_wake_names_the_worker_that_issued_it_and_task_zero_is_null)
{
    struct trace *t = polled_once();
    TRACE_EVENT(t, "WakeEventEvent", MS(15), F_INT("waker_task_id", 1), F_INT("woken_task_id", 2),
                F_INT("target_worker", 0));
    trace_wake(t, MS(16), 0, 2);
    assert_sql(save(t), "SELECT task_id, waker_task_id, waker_worker_id FROM wakes", "2,1,0\n2,,");
}

TEST(a_task_spawned_before_its_runtime_runs_has_a_delay)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_spawn(t, MS(2), 2, DEFAULT_LOC);
    trace_poll(t, MS(300), MS(301), 0, 1);
    trace_poll(t, MS(301), MS(302), 0, 2);
    assert_sql(save(t), "SELECT delay_ns / 1000000 FROM polls", "299\n299");
    trace_mark(t, 1);
    assert_sql(save(t), "SELECT DISTINCT unmeasured FROM polls", "lost_events");
}

/* The timeline under "Polls and delays" in docs/internals.md. */
TEST(the_worked_example_has_the_figures_of_the_manual)
{
    enum { A = 1, B = 2 };
    struct trace *t = new_trace();
    trace_unpark(t, MS(10), 0, 0);
    trace_unpark(t, MS(10), 1, 0);
    trace_poll(t, MS(10), MS(40), 0, A);
    trace_poll(t, MS(10), MS(12), 1, B);
    trace_park(t, MS(12), 1, MS(2));
    trace_wake_on(t, MS(15), 0, A, B);
    trace_poll(t, MS(40), MS(42), 0, B);
    trace_park(t, MS(42), 0, MS(32));
    trace_unpark(t, MS(50), 0, MS(32));
    trace_unpark(t, MS(50), 1, MS(2));
    const char *path = save(t);
    assert_sql(path, "SELECT dur_ns, inflicted_ns FROM polls WHERE task_id = 1",
               "30000000,25000000");
    assert_sql(path, "SELECT delay_ns, cause FROM polls JOIN delay_causes USING (poll_id)",
               "25000000,long_poll");
    assert_sql(path, "SELECT group_concat(100 - 100 * parked_ns / observed_ns, ' ') FROM workers",
               "80 5");
    assert_sql(path, "SELECT certain, task_id FROM stalls JOIN polls ON poll_id = lead_poll_id",
               "0,1");
}

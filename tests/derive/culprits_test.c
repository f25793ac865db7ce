/* Who made a ready task wait, and who may have held a lock. */
#include "support/test.h"

enum { VICTIM = 50 };

#define CAUSE                                                                                      \
    "SELECT cause, cause_ns / 1000, c.task_id, polls_ahead FROM delay_causes d"                    \
    " JOIN polls v USING (poll_id) LEFT JOIN polls c ON c.poll_id = culprit_poll_id"               \
    " WHERE v.task_id = 50"
#define INFLICTED "SELECT task_id, inflicted_ns / 1000 FROM polls WHERE inflicted_ns > 0"

static struct trace *awake_workers(int count)
{
    struct trace *t = new_trace();
    for (int worker = 0; worker < count; worker++)
        trace_unpark(t, MS(1), worker, 0);
    return t;
}

static const char *run_victim_at(struct trace *t, int ms)
{
    trace_poll(t, MS(ms), MS(ms) + US(10), 0, VICTIM);
    return save(t);
}

TEST(a_long_poll_on_the_worker_that_runs_the_task_is_blamed)
{
    struct trace *t = awake_workers(1);
    trace_poll_at(t, MS(10), MS(40), 0, 1, "src/hog.rs:8:5");
    trace_wake(t, MS(15), 0, VICTIM);
    assert_sql(run_victim_at(t, 41), CAUSE, "long_poll,25000,1,1");
    assert_sql("trace.bin", INFLICTED, "1,25000");
    assert_findings(report_of("trace.bin --only delays"), "rule, dur_ns, file, line",
                    "scheduling_delay,26000000,src/hog.rs,8");
    const char *report = report_of("trace.bin --only long_polls,delays");
    assert_findings(report, "analyzer", "long_polls");
    assert_absorbed(report, "rule", "scheduling_delay");
}

/* Worker 1 is in a poll for all of the wait, and worker 0 runs the task in the end. */
static const char *woken_on(int worker, struct trace *t)
{
    trace_park(t, MS(2), 0, 0);
    trace_poll(t, MS(10), MS(40), 1, 1);
    trace_wake_on(t, MS(12), worker, 0, VICTIM);
    trace_unpark(t, MS(30), 0, 0);
    return run_victim_at(t, 30);
}

TEST(a_long_poll_on_the_worker_that_woke_the_task_is_blamed)
{
    assert_sql(woken_on(1, awake_workers(2)), CAUSE, "long_poll,18000,1,0");
    assert_sql("trace.bin", INFLICTED, "1,18000");
}

TEST(a_long_poll_on_any_other_worker_is_a_bystander)
{
    assert_sql(woken_on(2, awake_workers(3)), CAUSE, "parked,18000,,0");
    assert_sql("trace.bin", INFLICTED, "");
}

TEST(so_is_one_on_a_waking_worker_of_another_runtime)
{
    struct trace *t = awake_workers(2);
    trace_metadata(t, "runtime.a", "0");
    trace_metadata(t, "runtime.b", "1");
    assert_sql(woken_on(1, t), CAUSE, "parked,18000,,0");
}

static const char *behind_ten_polls_from(struct trace *t, int ms)
{
    trace_wake(t, MS(ms), 0, VICTIM);
    for (int i = 0; i < 10; i++)
        trace_poll(t, MS(ms + i), MS(ms + i) + US(900), 0, 10 + i);
    return run_victim_at(t, ms + 10);
}

TEST(many_short_polls_are_a_backlog)
{
    assert_sql(behind_ten_polls_from(awake_workers(1), 10), CAUSE, "backlog,9000,,10");
}

static struct trace *stalled_until_40_ms(void)
{
    struct trace *t = awake_workers(2);
    trace_poll(t, MS(12), MS(40), 0, 1);
    trace_poll(t, MS(10), MS(40), 1, 2);
    return t;
}

TEST(a_backlog_just_after_a_stall_is_blamed_on_its_longest_poll)
{
    assert_sql(behind_ten_polls_from(stalled_until_40_ms(), 41), CAUSE, "after_stall,9000,2,10");
    assert_sql(behind_ten_polls_from(stalled_until_40_ms(), 100), CAUSE, "backlog,9000,,10");
}

TEST(a_delay_behind_a_short_poll_just_after_a_stall_is_its_effect)
{
    struct trace *t = stalled_until_40_ms();
    trace_poll_at(t, MS(55), MS(63), 0, 3, "src/other.rs:3:1");
    trace_wake(t, MS(56), 0, VICTIM);
    const char *report = report_of(textf("%s --only stalls,delays", run_victim_at(t, 63)));
    assert_findings(report, "rule", "stall");
    assert_absorbed(report, "rule", "scheduling_delay");
}

/* Each time, the victim waits 6 ms for a worker that is slow to wake. */
static const char *report_of_late_wakes(int times, int every_ms)
{
    struct trace *t = awake_workers(1);
    for (int ms = every_ms; ms <= times * every_ms; ms += every_ms) {
        trace_park(t, MS(ms - 1), 0, 0);
        trace_wake(t, MS(ms), 0, VICTIM);
        trace_unpark(t, MS(ms + 6), 0, 0);
        trace_poll(t, MS(ms + 6), MS(ms + 7), 0, VICTIM);
    }
    return report_of(textf("%s --only delays", save(t)));
}

TEST(delays_take_their_severity_from_the_time_lost_in_all)
{
    assert_findings(report_of_late_wakes(3, 10), "severity", "info");
    assert_findings(report_of_late_wakes(20, 10), "severity", "warning");
    assert_findings(report_of_late_wakes(200, 10), "severity", "critical");
    assert_findings(report_of_late_wakes(200, 1000), "severity", "info");
}

static const char *parked_with_kernel_wait(int64_t sched_wait_ns)
{
    struct trace *t = awake_workers(1);
    trace_park(t, MS(5), 0, 0);
    trace_wake(t, MS(10), 0, VICTIM);
    trace_unpark_on(t, MS(29), 0, TID_OF(0), 0, sched_wait_ns);
    return run_victim_at(t, 30);
}

TEST(a_parked_worker_may_have_been_waiting_for_the_kernel)
{
    assert_sql(parked_with_kernel_wait(MS(18)), CAUSE, "kernel_wait,18000,,0");
    assert_sql(parked_with_kernel_wait(MS(1)), CAUSE, "parked,19000,,0");
    assert_sql(parked_with_kernel_wait(-1), CAUSE, "parked,19000,,0");
}

TEST(what_accounts_for_under_half_of_a_wait_is_no_cause)
{
    struct trace *t = awake_workers(1);
    trace_wake(t, MS(10), 0, VICTIM);
    trace_poll(t, MS(16), MS(24), 0, 1);
    assert_sql(run_victim_at(t, 30), CAUSE, "unknown,,,1");
}

TEST(a_poll_inflicts_its_overlap_with_every_wait)
{
    struct trace *t = awake_workers(1);
    trace_poll(t, MS(10), MS(14), 0, 1);
    trace_wake(t, MS(11), 0, 4);
    trace_wake(t, MS(13), 0, 5);
    trace_poll(t, MS(14), MS(16), 0, 2);
    trace_poll(t, MS(16), MS(19), 0, 3);
    trace_wake(t, MS(18), 0, VICTIM);
    trace_poll(t, MS(19), MS(20), 0, 4);
    trace_poll(t, MS(20), MS(22), 0, 5);
    /* 3 + 1; 2 + 2; 3 + 3 + 1; 1 + 1; 2 */
    assert_sql(run_victim_at(t, 22), INFLICTED, "1,4000\n2,4000\n3,7000\n4,2000\n5,2000");
}

TEST(locations_rank_by_the_waiting_that_they_inflict_and_not_by_length)
{
    struct trace *t = awake_workers(1);
    trace_poll_at(t, MS(10), MS(100), 0, 1, "src/harmless.rs:1:1");
    trace_poll_at(t, MS(200), MS(210), 0, 2, "src/harmful.rs:1:1");
    trace_wake(t, MS(202), 0, VICTIM);
    const char *report = report_of(run_victim_at(t, 210));
    assert_text(json_query(report, "SELECT value ->> 'by_spawn_loc', value ->> 'inflicted_ns'"
                                   " FROM json_each(:json, '$.analyzers.delays.tables.inflicted')"),
                "src/harmful.rs:1:1,8000000");
}

TEST(without_wakes_the_harm_is_unknown_rather_than_none)
{
    assert_sql(run_victim_at(awake_workers(1), 10), "SELECT inflicted_ns IS NULL FROM polls", "1");
}

static const char *lock_message_with(int samples)
{
    struct trace *t = new_trace();
    struct named_stack holder = STACK(CODE("app::rebuild", "src/index.rs", 30));
    trace_poll(t, MS(100), MS(140), 0, 1);
    trace_sample(t, MS(101), SWITCH, 0,
                 STACK(KERNEL("__schedule"), KERNEL("futex_wait"), KERNEL("__x64_sys_futex"),
                       LIBC("syscall"), CODE("app::lookup", "src/index.rs", 12)));
    for (int i = 0; i < samples; i++)
        trace_sample_on(t, MS(105 + 10 * i), ON_CPU, UNKNOWN_WORKER, 777, holder);
    for (int i = 0; i < 5; i++)
        trace_sample_on(t, MS(150 + 10 * i), ON_CPU, UNKNOWN_WORKER, 777, holder);
    return json_at(report_of(textf("%s --only long_polls", save(t))), "$.findings[0].message");
}

TEST(a_thread_on_cpu_during_a_lock_wait_is_a_suspect)
{
    assert_contains(lock_message_with(3),
                    "meanwhile: thread worker in app::rebuild (src/index.rs:30)");
}

TEST(two_samples_are_too_few_to_name_a_suspect)
{
    const char *message = lock_message_with(2);
    assert_contains(message, "futex()");
    assert_lacks(message, "suspect");
}

LONG_TEST(a_task_with_very_many_polls_and_many_waiters_is_analyzed)
{
    enum { POLLS = 300000, WAITERS = 20000 };
    struct trace *t = awake_workers(1);
    for (int i = 0; i < WAITERS; i++)
        trace_wake(t, MS(2), 0, 100 + i);
    for (int i = 0; i < POLLS; i++) {
        int64_t start = MS(2) + US(2 * i);
        trace_poll_start(t, start, 0, 1, DEFAULT_LOC);
        trace_wake_on(t, start + 500, 0, 1, 1);
        trace_poll_end(t, start + US(1), 0);
    }
    for (int i = 0; i < WAITERS; i++)
        trace_poll(t, MS(700) + US(2 * i), MS(700) + US(2 * i + 1), 0, 100 + i);
    assert_sql(save(t),
               "SELECT count(*), min(inflicted_ns), max(inflicted_ns) FROM polls WHERE task_id = 1",
               "300000,20000000,20000000");
    assert_metric(report_of("trace.bin"), "polls.count", "320000");
    assert_contains(output_of(T9("explain", "trace.bin", "--task", "1")), "300,000 polls");
}

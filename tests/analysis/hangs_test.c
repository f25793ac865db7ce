/* Hangs: polls that never end, and tasks that are woken but never polled. */
#include "support/test.h"

#define STUCK "SELECT task_id, start_ns / 1000000, dur_ns / 1000000, maybe_lost FROM stuck_tasks"

/* Worker 0 polls task 1 at 10 ms, and is parked from 12 ms until the process ends at 3 s. */
static struct trace *idle_task(void)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 0, 0);
    trace_spawn(t, MS(9), 1, "src/job.rs:4:5");
    trace_poll_at(t, MS(10), MS(11), 0, 1, "src/job.rs:4:5");
    trace_park(t, MS(12), 0, 0);
    trace_mark(t, MS(3000));
    return t;
}

static const char *hangs_in(struct trace *t)
{
    return report_of(textf("%s --only hangs", save(t)));
}

TEST(an_open_poll_is_a_warning_with_the_stack_that_blocks_it)
{
    struct trace *t = new_trace();
    trace_poll_start(t, MS(10), 0, 1, DEFAULT_LOC);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(CODE("app::wait", "src/wait.rs", 21)));
    trace_mark(t, MS(2010));
    const char *report = report_of(textf("%s --only hangs,long_polls", save(t)));
    assert_findings(report, "rule, severity, dur_ns, file, line, subject",
                    "open_poll,warning,2000000000,src/wait.rs,21,--task 1");
    assert_contains(json_at(report, "$.findings[0].message"), "clock_nanosleep()");
    assert_metric(report, "hangs.open_polls", "1");
    const char *story = output_of(T9("explain", "trace.bin", "--task", "1"));
    assert_contains(story, "never ended");
    assert_contains(story, "src/wait.rs:21");
}

static const char *open_poll_message(struct named_stack last_seen)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(1), 1, 0);
    trace_park(t, MS(2), 1, 0);
    trace_poll_start(t, MS(10), 0, 1, DEFAULT_LOC);
    trace_sample(t, MS(11), SWITCH, 0, last_seen);
    trace_mark(t, MS(2010));
    return json_at(report_of(textf("%s --only long_polls", save(t))), "$.findings[0].message");
}

TEST(an_open_poll_surely_hung_if_its_thread_was_last_seen_blocking)
{
    const struct named_frame wait = CODE("app::wait", "src/wait.rs", 21);
    assert_lacks(open_poll_message(SLEEPING_IN(wait)), "events were lost");
    assert_contains(open_poll_message(SLEEPING_IN(wait)), "other workers stayed parked");
    assert_contains(open_poll_message(PREEMPTED_IN(wait)), "events were lost");
}

TEST(a_task_that_is_woken_but_never_polled_is_stuck)
{
    struct trace *t = idle_task();
    trace_wake(t, MS(500), 0, 1);
    trace_wake(t, MS(700), 0, 1);
    const char *report = hangs_in(t);
    assert_sql("trace.bin", STUCK, "1,500,2500,0");
    assert_findings(report, "rule, severity, file, line", "stuck_task,warning,src/job.rs,4");
    assert_lacks(json_at(report, "$.findings[0].message"), "Missing data");
}

TEST(a_wake_in_the_last_second_is_just_where_the_trace_ends)
{
    struct trace *t = idle_task();
    trace_wake(t, MS(2001), 0, 1);
    assert_metric(hangs_in(t), "hangs.stuck_tasks", "0");
}

TEST(a_wake_that_is_answered_late_is_only_a_delay)
{
    struct trace *t = idle_task();
    trace_wake(t, MS(500), 0, 1);
    trace_unpark(t, MS(2499), 0, 0);
    trace_poll(t, MS(2500), MS(2501), 0, 1);
    assert_metric(hangs_in(t), "hangs.stuck_tasks", "0");
}

TEST(a_stale_wake_after_the_task_ended_is_nothing)
{
    struct trace *t = idle_task();
    trace_terminate(t, MS(11), 1);
    trace_wake(t, MS(500), 0, 1);
    assert_findings(hangs_in(t), "count(*)", "0");
    assert_sql("trace.bin", STUCK, "");
}

TEST(the_poll_may_be_lost_if_a_worker_is_no_longer_observed)
{
    struct trace *t = idle_task();
    trace_poll(t, MS(1), MS(2), 1, 2);
    trace_wake(t, MS(500), 0, 1);
    const char *report = hangs_in(t);
    assert_sql("trace.bin", STUCK, "1,500,2500,1");
    assert_findings(report, "rule, severity", "stuck_task,info");
    assert_contains(json_at(report, "$.findings[0].message"), "Missing data");
}

TEST(a_task_that_was_never_seen_alive_may_have_ended_before_the_trace)
{
    struct trace *t = idle_task();
    trace_wake(t, MS(500), 0, 7);
    assert_sql(save(t), STUCK, "7,500,2500,1");
}

TEST(without_wakes_stuck_tasks_are_not_counted)
{
    assert_metric(hangs_in(idle_task()), "hangs.stuck_tasks", "null");
}

TEST(a_first_poll_of_a_second_never_yielded)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(1002), 0, 1);
    assert_findings(hangs_in(t), "rule, dur_ns, subject", "never_yielded,1000000000,--task 1");
}

TEST(a_task_that_yielded_once_or_may_have_is_not_said_never_to)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(3), 0, 1);
    trace_poll(t, MS(4), MS(2000), 0, 1);
    trace_poll(t, MS(2001), MS(4000), 0, 2);
    assert_findings(hangs_in(t), "count(*)", "0");
}

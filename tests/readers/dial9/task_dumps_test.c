/* Task dumps: what idle tasks wait on. */
#include "support/test.h"

static void dump_at_line(struct trace *t, int64_t ts, int64_t task, int line)
{
    trace_task_dump(
        t, ts, task,
        STACK(CODE("tokio::sync::notify::Notified::poll",
                   "/home/u/.cargo/registry/src/index/tokio-1.40.0/src/sync/notify.rs", 900),
              CODE("app::watch", "src/watch.rs", line)));
}

TEST(dumps_are_counted_by_await_point)
{
    struct trace *t = new_trace();
    dump_at_line(t, MS(1), 1, 10);
    dump_at_line(t, MS(2), 2, 20);
    dump_at_line(t, MS(3), 3, 20);
    assert_sql(save(t), "SELECT source, task_id, poll_id FROM samples",
               "task_dump,1,\ntask_dump,2,\ntask_dump,3,");
    const char *report = report_of("trace.bin");
    assert_text(json_query(report,
                           "SELECT value ->> 'dumps', value ->> 'awaited_at' FROM"
                           " json_each(:json, '$.analyzers.task_dumps.tables.await_points')"),
                "2,src/watch.rs:20\n1,src/watch.rs:10");
    assert_contains(json_at(report, "$.analyzers.task_dumps.tables.await_points[0].waits_on"),
                    "Notified");
    assert_text(json_at(report, "$.analyzers.hotspots.status"), "not_measured");
}

/* Task 1 is dumped in its first poll, and polled again at `again_ns`. It then waits for good. */
static const char *explain_dumped_task(int64_t waker, int64_t again_ns)
{
    struct trace *t = new_trace();
    trace_unpark(t, 1, 0, 0);
    trace_poll(t, US(100), US(200), 0, 2);
    trace_poll(t, MS(1), MS(1) + US(50), 0, 1);
    dump_at_line(t, MS(1) + 1, 1, 10);
    trace_wake_on(t, again_ns - US(1), 0, waker, 1);
    trace_poll(t, again_ns, again_ns + US(2), 0, 1);
    trace_mark(t, MS(2000));
    return output_of(T9("explain", save(t), "--task", "1"));
}

TEST(a_dump_is_not_taken_for_a_later_wait)
{
    assert_lacks(explain_dumped_task(0, MS(700)), "Last seen idle");
    assert_contains(explain_dumped_task(0, MS(700)), "earlier waits");
    assert_lacks(explain_dumped_task(2, MS(1) + US(60)), "Last seen idle");
}

TEST(a_dump_outlasts_the_poll_that_taking_it_causes)
{
    assert_contains(explain_dumped_task(0, MS(1) + US(60)), "Last seen idle");
}

TEST(a_span_has_the_dump_of_its_first_await_and_not_of_the_wait_after_it)
{
    struct trace *t = new_trace();
    for (int poll = 1; poll <= 3; poll++) {
        trace_poll(t, MS(10 * poll), MS(10 * poll + 1), 0, 1);
        trace_task_dump(t, MS(10 * poll) + 1, 1,
                        STACK(CODE(textf("app::step_%d", poll), "src/watch.rs", poll)));
        trace_span_enter(t, MS(10 * poll) + US(100), 1, 8, "get");
        trace_span_exit(t, MS(10 * poll) + US(900), 1, 8, "get");
    }
    const char *tree = output_of(T9("tree", save(t), "--source", "task_dumps", "--span", "get"));
    assert_contains(tree, "step_1");
    assert_contains(tree, "step_2");
    assert_lacks(tree, "step_3");
}

TEST(a_leak_names_the_await_where_its_tasks_were_last_seen)
{
    struct trace *t = new_trace();
    for (int task = 1; task <= 200; task++) {
        int64_t ts = MS(10 * task);
        trace_spawn(t, ts, task, "src/accept.rs:5:9");
        trace_poll_at(t, ts + US(1), ts + US(2), 0, task, "src/accept.rs:5:9");
        dump_at_line(t, ts + US(3), task, 10);
        dump_at_line(t, ts + US(4), task, 10);
        dump_at_line(t, ts + US(5), task, 20);
    }
    const char *report = report_of(textf("%s --only tasks", save(t)));
    assert_findings(report, "rule, file, line", "task_leak,src/accept.rs,5");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "waited in app::watch (src/watch.rs:20)");
    assert_contains(output_of(T9("explain", "trace.bin", "--task", "1")), "src/watch.rs:20");
}

TEST(a_leak_names_no_await_that_its_tasks_have_left)
{
    struct trace *t = new_trace();
    for (int task = 1; task <= 200; task++) {
        int64_t ts = MS(10 * task);
        trace_spawn(t, ts, task, "src/accept.rs:5:9");
        trace_poll_at(t, ts + US(1), ts + US(9), 0, task, "src/accept.rs:5:9");
        dump_at_line(t, ts + US(2), task, 10);
        trace_poll_at(t, ts + MS(5), ts + MS(6), 0, task, "src/accept.rs:5:9");
    }
    const char *report = report_of(textf("%s --only tasks", save(t)));
    assert_findings(report, "rule", "task_leak");
    assert_lacks(json_at(report, "$.findings[0].message"), "watch.rs");
}

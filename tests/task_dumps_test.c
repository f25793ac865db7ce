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
                    "waiting in app::watch (src/watch.rs:20)");
    assert_contains(output_of(T9("explain", "trace.bin", "--task", "1")), "src/watch.rs:20");
}

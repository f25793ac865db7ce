/* Requests' waiting in budgets, diffs and trees. */
#include "support/gate.h"

static const char *inn(const char *name)
{
    return project_path(textf("samples/inn/%s.bin.gz", name));
}

/* Ten requests, each of which waits once: for `wait_ms` at a mutex. A line of 0 leaves no dump. */
static struct trace *lock_run(int wait_ms, int line)
{
    struct trace *t = new_trace();
    for (int task = 1; task <= 10; task++) {
        int64_t start = MS(200) * task, again = start + US(100) + MS(1) * wait_ms;
        trace_poll(t, start, start + US(100), 0, task);
        if (line)
            trace_task_dump(
                t, start + 1, task,
                STACK(CODE("tokio::sync::mutex::Mutex<T>::lock::{{closure}}",
                           "/home/u/.cargo/registry/src/index/tokio-1.40.0/src/sync/mutex.rs", 436),
                      CODE("app::query", "src/db.rs", line)));
        trace_span_enter(t, start + US(10), task, task, "get");
        trace_span_exit(t, start + US(90), task, task, "get");
        trace_poll(t, again, again + US(100), 0, task);
        trace_span_enter(t, again + US(10), task, task, "get");
        trace_span_exit(t, again + US(90), task, task, "get");
        trace_span_close(t, again + US(95), task);
    }
    return t;
}

TEST(a_budget_on_waits_is_exact_and_names_the_await)
{
    const char *run = save(lock_run(7, 22));
    assert_verdict("metric: waits.total_ns, max: 70ms", run, "0,passed,70000000");
    assert_verdict("metric: waits.network_max_ns, max: 1ms", run, "0,passed,0");
    struct outcome broken = gate("metric: waits.lock_p99_ns, span: get, max: 5ms", run);
    assert_text(verdict_of(broken), "1,broken,7000000");
    assert_text(result_of(broken, "offenders[0].line"), "22");
    assert_text(result_of(gate("metric: spans.p99_ns, max: 5ms", run), "offenders[0].line"), "22");
}

TEST(waits_without_a_reason_never_pass_a_budget_by_reason)
{
    const char *run = save(lock_run(7, 0));
    assert_verdict("metric: waits.p50_ns, max: 5ms", run, "1,broken,7000000");
    assert_contains(verdict_of(gate("metric: waits.lock_p99_ns, max: 5ms", run)), "1,not_measured");
}

TEST(a_hang_breaks_budgets)
{
    assert_contains(verdict_of(gate("findings: critical, span: book", inn("deadlock"))),
                    "1,broken");
    assert_contains(verdict_of(gate("metric: waits.hangs, max: 0", inn("deadlock"))), "1,broken");
    assert_contains(verdict_of(gate("metric: waits.lock_max_ns, max: 500ms", inn("deadlock"))),
                    "1,broken");
}

TEST(a_query_of_waits_follows_the_selectors)
{
    assert_verdict("sql: 'SELECT count(*) FROM waits WHERE dur_ns = 7000000', needs: [polls], "
                   "span: get, to: 500ms, max: 3",
                   save(lock_run(7, 22)), "0,passed,3");
}

TEST(init_proposes_a_budget_for_each_span_name)
{
    const char *file = output_of(T9("gate", "--init", save(lock_run(7, 22))));
    assert_contains(file, "metric: spans.p99_ns\n    span: \"get\"\n    max: 22ms");
    assert_int_equal(gate_file(write_text("b.yaml", file), "trace.bin").status, 0);
}

TEST(diff_says_where_the_time_went_though_lines_move)
{
    save_as(lock_run(7, 20), "before.bin");
    assert_contains(output_of(T9("diff", "before.bin", save_as(lock_run(107, 22), "after.bin"))),
                    "+100 ms a request at src/db.rs:22");
    assert_contains(output_of(T9("diff", "before.bin", save_as(lock_run(107, 0), "bare.bin"))),
                    "+100 ms a request in all");
}

static const char *folded_waiting(const char *input, const char *from)
{
    return output_of(
        T9("export", input, "--source", "waiting", "--format", "folded", "--from", from));
}

TEST(waiting_is_exported_by_stack_in_nanoseconds)
{
    const char *folded = folded_waiting(save(lock_run(7, 22)), "0s");
    assert_contains(folded, "app::query;");
    assert_contains(folded, " 70000000\n");
    /* This window starts within the last wait, whose stack is in an earlier poll. */
    assert_contains(folded_waiting("trace.bin", "1803ms"), "app::query;");
    assert_contains(folded_waiting(save_as(lock_run(7, 0), "bare.bin"), "0s"),
                    "[waiting, no stack recorded] 70000000\n");
    const char *svg = output_of(T9("export", "bare.bin", "--source", "waiting", "--format", "svg"));
    assert_lacks(svg, "; dependency");
    assert_contains(svg, "; runtime");
    assert_contains(folded_waiting(inn("lock"), "0s"), "held up by a task spawned at");
    assert_refused(T9("tree", "trace.bin", "--source", "waiting", "--worker", "0"), 2, "no worker");
}

/* The tables `waits` and `critical_paths`. */
#include "support/convoy.h"
#include "support/schedule.h"
#include "support/test.h"

#define TOKIO(symbol) CODE(symbol, "/c/registry/src/index/tokio-1.40.0/src/lib.rs", 1)
#define ACQUIRE TOKIO("tokio::sync::batch_semaphore::Acquire::poll")
#define CART CODE("app::cart", "src/cart.rs", 31)

#define WAITS "SELECT task_id, start_ns / 1000000, dur_ns / 1000000, cut, waker_task_id FROM waits"
#define PATH "SELECT dur_ns / 1000000, depth, task_id, state FROM critical_paths ORDER BY start_ns"

static struct trace *two_workers(void)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    trace_unpark(t, 0, 1, 0);
    return t;
}

/* Task 1, in a span from 10 ms, waits from 11 ms. The caller has it woken at 60 ms. */
static struct trace *waiting_request(void)
{
    struct trace *t = two_workers();
    trace_spawn(t, MS(10), 1, DEFAULT_LOC);
    trace_poll(t, MS(10), MS(11), 0, 1);
    trace_span_enter(t, MS(10), 1, 7, "get");
    trace_span_exit(t, MS(11), 1, 7, "get");
    trace_poll(t, MS(62), MS(65), 0, 1);
    trace_span_enter(t, MS(62), 1, 7, "get");
    trace_span_exit(t, MS(65), 1, 7, "get");
    trace_terminate(t, MS(65), 1);
    return t;
}

TEST(a_path_goes_on_in_the_waker_for_just_the_time_of_the_wait)
{
    struct trace *t = waiting_request();
    trace_poll(t, MS(1), MS(2), 1, 2);
    trace_wake_on(t, MS(55), 1, 0, 2);
    trace_poll(t, MS(56), MS(61), 1, 2);
    trace_wake_on(t, MS(60), 1, 2, 1);
    trace_mark(t, MS(100));
    assert_sql(save(t), WAITS " ORDER BY task_id, 2",
               "1,11,49,,2\n2,0,1,start,\n2,2,53,,\n2,61,39,end,");
    assert_sql(
        "trace.bin", PATH,
        "1,0,1,running\n44,1,2,waiting\n1,1,2,queued\n4,1,2,running\n2,0,1,queued\n3,0,1,running");
    assert_sql("trace.bin", "SELECT w.task_id FROM critical_paths JOIN waits w USING (wait_id)",
               "2");
    /* A window does not cut the path of a span that it keeps. */
    assert_text(rows_of("trace.bin --from 63ms", PATH), rows_of("trace.bin", PATH));
}

TEST(a_child_that_ends_is_its_parents_waker)
{
    struct trace *t = waiting_request();
    trace_spawn(t, MS(20), 2, "src/child.rs:1:1");
    trace_poll(t, MS(21), MS(61), 1, 2);
    trace_wake_on(t, MS(60), 1, 99, 1);
    assert_sql(save(t), "SELECT waker_task_id, woken_by FROM waits WHERE task_id = 1", "2,task");
    assert_sql(
        "trace.bin", PATH,
        "1,0,1,running\n9,0,1,waiting\n1,1,2,queued\n39,1,2,running\n2,0,1,queued\n3,0,1,running");
}

TEST(before_a_task_existed_the_path_goes_on_in_its_spawner)
{
    struct trace *t = waiting_request();
    trace_poll_start(t, MS(5), 1, 3, DEFAULT_LOC);
    trace_spawn(t, MS(20), 2, "src/child.rs:1:1");
    trace_poll_end(t, MS(21), 1);
    trace_poll(t, MS(21), MS(61), 1, 2);
    trace_wake_on(t, MS(60), 1, 2, 1);
    assert_contains(rows_of(save(t), PATH), "9,1,3,running\n1,1,2,queued");
}

TEST(a_timer_and_an_outside_thread_are_no_wakers)
{
    struct trace *t = waiting_request();
    trace_wake_on(t, MS(60), 1, 99, 1);
    assert_sql(save(t), "SELECT waker_task_id, woken_by FROM waits WHERE task_id = 1", ",driver");
    t = waiting_request();
    trace_wake_on(t, MS(60), UNKNOWN_WORKER, 0, 1);
    assert_sql(save(t), "SELECT waker_task_id, woken_by FROM waits WHERE task_id = 1", ",thread");
    assert_sql(save(waiting_request()), WAITS, "1,11,51,,");
}

TEST(a_task_that_yields_has_no_wait)
{
    struct trace *t = waiting_request();
    trace_wake_on(t, MS(10) + 5, 0, 1, 1);
    assert_sql(save(t), "SELECT count(*) FROM waits", "0");
}

TEST(a_missing_segment_cuts_a_wait_and_hides_part_of_a_path)
{
    struct trace *t = two_workers();
    trace_spawn(t, MS(10), 1, DEFAULT_LOC);
    trace_poll(t, MS(10), MS(11), 0, 1);
    trace_poll(t, MS(19), MS(20), 0, 2);
    trace_poll(t, MS(19), MS(20), 1, 3);
    trace_metadata(t, "boot_id", "abcd-1");
    save_as(t, "run/trace.0.bin");
    t = new_trace();
    trace_metadata(t, "boot_id", "abcd-1");
    trace_poll(t, MS(50), MS(51), 0, 2);
    trace_poll(t, MS(50), MS(51), 1, 3);
    trace_poll(t, MS(60), MS(61), 0, 1);
    save_as(t, "run/trace.2.bin");
    assert_sql("run", WAITS " WHERE task_id = 1 ORDER BY 2", "1,11,9,end,\n1,50,10,start,");
}

static const char *reason_for(struct named_stack first, struct named_stack second)
{
    struct trace *t = waiting_request();
    trace_task_dump(t, MS(10) + 1, 1, first);
    trace_task_dump(t, MS(10) + 1, 1, second);
    return rows_of(save(t), "SELECT reason FROM waits");
}

TEST(a_reason_comes_from_the_leaf_that_is_ones_own_await)
{
    struct named_stack timer = STACK(TOKIO("tokio::time::sleep::Sleep::poll"), CART);
    struct named_stack server = STACK(TOKIO("tokio::runtime::io::Registration::poll_ready"));
    assert_text(reason_for(timer, STACK(ACQUIRE, TOKIO("tokio::sync::mutex::Mutex::lock"), CART)),
                "lock");
    assert_text(
        reason_for(STACK(ACQUIRE, TOKIO("tokio::sync::semaphore::Semaphore::acquire"), CART),
                   server),
        "semaphore");
    assert_text(
        reason_for(server, STACK(ACQUIRE, TOKIO("tokio::sync::mpsc::bounded::Sender::send"), CART)),
        "channel");
    assert_text(reason_for(server, timer), "timer");
}

TEST(a_dump_is_carried_across_an_echo_unless_that_made_progress)
{
    for (int64_t echo_ns = US(2); echo_ns < US(100); echo_ns += US(50)) {
        struct trace *t = two_workers();
        trace_spawn(t, MS(1), 1, DEFAULT_LOC);
        trace_poll(t, MS(1), MS(1) + US(100), 0, 1);
        trace_task_dump(t, MS(1) + 1, 1, STACK(ACQUIRE, CART));
        trace_wake_on(t, MS(1) + US(103), 0, 99, 1);
        trace_poll(t, MS(1) + US(110), MS(1) + US(110) + echo_ns, 0, 1);
        trace_wake_on(t, MS(50), 0, 99, 1);
        trace_poll(t, MS(50), MS(51), 0, 1);
        assert_sql(save(t), "SELECT before_echo, stack_id IS NOT NULL FROM waits",
                   echo_ns == US(2) ? "1,1\n0,1" : "0,1\n0,0");
    }
}

TEST(ghc_waits_have_reasons_from_why_the_thread_stopped)
{
    assert_sql(sample_recording("ghc/pauses.eventlog"),
               "SELECT count(*) > 20, count(waker_task_id) > 0 FROM waits WHERE reason = 'channel'",
               "1,1");
}

/* It gives the number of tasks whose polls, delays and waits overlap or leave a hole. */
static const char untiled_lives[] =
    "SELECT count(*) FROM (SELECT max(start_ns + dur_ns) - min(start_ns) AS life_ns, task_id,"
    " sum(dur_ns) + total(delay_ns) FILTER (WHERE ready_by IS NOT 'spawn') AS seen_ns FROM polls"
    " WHERE task_id IN (SELECT task_id FROM polls WHERE ready_by = 'spawn') GROUP BY task_id"
    " HAVING count(*) FILTER (WHERE unmeasured != 'no_wake') = 0) t"
    " WHERE life_ns != seen_ns + (SELECT total(dur_ns) FROM waits w WHERE w.task_id = t.task_id "
    "AND cut IS NULL AND start_ns < (SELECT max(start_ns) FROM polls WHERE task_id = t.task_id))";

static const char untiled_spans[] =
    "SELECT count(*) FROM (SELECT start_ns != ifnull(lag(start_ns + dur_ns) OVER w, start_ns) AS "
    "is_off"
    "  FROM critical_paths WINDOW w AS (PARTITION BY span_id ORDER BY start_ns) UNION ALL"
    " SELECT min(c.start_ns) != s.start_ns OR sum(c.dur_ns) != s.dur_ns"
    "  FROM critical_paths c JOIN spans s USING (span_id) GROUP BY span_id) WHERE is_off";

static void all_is_tiled(struct dice *dice)
{
    struct schedule schedule = random_schedule(dice, 1 + (int)roll(dice, MOST_WORKERS), 400);
    const struct buf *file = schedule_file(&schedule, dice, 200);
    write_bytes("trace.bin", file->data, file->length);
    assert_sql("trace.bin", untiled_lives, "0");
    assert_sql("trace.bin", untiled_spans, "0");
    schedule_release(&schedule);
}

TEST(waits_tile_a_tasks_life_and_a_path_its_span)
{
    for_each_seed(15, all_is_tiled);
    const char *real = sample_recording("inn/permits.bin.gz");
    assert_sql(real, untiled_lives, "0");
    assert_sql(real, untiled_spans, "0");
    assert_sql(real, "SELECT count(DISTINCT span_id) FROM critical_paths", "100");
}

LONG_TEST(a_long_convoy_is_blamed_on_its_holder)
{
    struct trace *t = new_trace();
    trace_convoy(t, 12000);
    assert_sql(save(t), "SELECT cause, requests >= 11999, culprit_task_id FROM wait_causes LIMIT 1",
               "holder,1,1");
    assert_sql(
        "trace.bin",
        "SELECT max(depth) > 11000, max(rows) <= 10000 FROM"
        " (SELECT max(depth) AS depth, count(*) AS rows FROM critical_paths GROUP BY span_id)",
        "1,1");
    assert_sql("trace.bin", untiled_spans, "0");
}

TEST(explain_works_out_the_path_of_any_span)
{
    const char *real = sample_recording("inn/lock.bin.gz");
    const char *span = rows_of(real, "SELECT span_id FROM spans WHERE span_id NOT IN"
                                     " (SELECT span_id FROM critical_paths) LIMIT 1");
    assert_contains(output_of(T9("explain", real, "--span", span)), "Critical path");
    const char *slowest = output_of(T9("explain", real, "--span", "book", "--format", "json"));
    assert_contains(json_at(slowest, "$.analyzers.path.tables.path"),
                    textf("faults.rs:%d", planted_line("inn/src/faults.rs", "lock-holder")));
}

TEST(a_query_gets_the_waits_through_every_view_that_reads_them)
{
    const char *trace = sample_recording("inn/lock.bin.gz");
    assert_sql(
        trace,
        "SELECT name FROM (SELECT * FROM sqlite_schema UNION ALL SELECT * FROM sqlite_temp_schema)"
        " WHERE sql REGEXP '(?i)(FROM|JOIN)\\s+(waits|waker_polls)\\b'",
        "blocked_stacks\nwaker_polls"); /* the first is of threads, whose waits are always kept */
    const char *query = "SELECT count(waker_id) FROM waker_polls";
    assert_text(output_of(T9("sql", query, trace)),
                output_of(T9("sql", textf("%s /* waits */", query), trace)));
    assert_sql(trace, "SELECT count(*) > 100 FROM WAITS", "1");
}

TEST(only_the_names_that_took_most_time_have_stored_paths)
{
    struct trace *t = new_trace();
    for (int n = 1; n <= 250; n++) {
        trace_poll_start(t, MS(n), 0, n, DEFAULT_LOC);
        trace_span_enter(t, MS(n) + 1, n, n, textf("user %d", n));
        trace_span_exit(t, MS(n) + 1 + US(n), n, n, textf("user %d", n));
        trace_poll_end(t, MS(n) + US(300), 0);
    }
    const char *path = save(t);
    assert_sql(path, "SELECT count(DISTINCT span_id), min(span_id) FROM critical_paths", "200,51");
}

/* Waits that have the shape of one cause, and another cause or none. */
#include "support/go_trace.h"
#include "support/test.h"

#define TOKIO_FILE(name) "/home/u/.cargo/registry/src/index/tokio-1.40.0/src/" name
#define LOCK CODE("tokio::sync::mutex::Mutex<T>::lock", TOKIO_FILE("sync/mutex.rs"), 436)
#define SLEEP CODE("<tokio::time::sleep::Sleep as Future>::poll", TOKIO_FILE("time/sleep.rs"), 9)
#define OWN(name, line) CODE("app::" name, "src/app.rs", line)

enum { REQUESTS = 100, SLOW_EVERY = 10 };

/* Request `task` has the span of the same id. */
static void poll_in(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_poll(t, ts, ts + US(20), 0, task);
    trace_span_enter(t, ts + US(1), task, task, name);
    trace_span_exit(t, ts + US(19), task, task, name);
}

static int64_t after_timer(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_wake_on(t, ts - US(2), 0, 0, task);
    poll_in(t, ts, task, name);
    return ts;
}

/* Each request waits for 2 ms. `slow` gives every tenth its further polls, from that time on. */
static const char *report_with(const char *name,
                               void (*slow)(struct trace *, int64_t, int, const char *))
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    for (int task = 1; task <= REQUESTS; task++) {
        int64_t ts = MS(30) * task + US(40) * (task / SLOW_EVERY);
        trace_spawn(t, ts - 1, task, DEFAULT_LOC);
        poll_in(t, ts, task, name);
        if (task % SLOW_EVERY)
            after_timer(t, ts + MS(2), task, name);
        else
            slow(t, ts, task, name);
    }
    return report_of(textf("%s --only waits,hangs", save(t)));
}

static void backs_off(struct trace *t, int64_t ts, int task, const char *name)
{
    static const int waits_ms[] = {2, 24, 2, 47, 2, 78, 2};
    for (size_t i = 0; i < COUNT_OF(waits_ms); i++)
        ts = after_timer(t, ts + MS(1) * waits_ms[i], task, name);
}

TEST(retries_that_back_off_are_repeated_calls_though_the_last_is_half_the_time)
{
    assert_findings(report_with("get", backs_off), "rule", "repeated");
}

/* The holder has a lock from `ts` on, and gives it to the request at `end`. */
static void is_given_lock(struct trace *t, int64_t ts, int64_t end, int task, int holder)
{
    const char *loc = holder == 1001 ? "src/rates.rs:1:1" : "src/stock.rs:1:1";
    trace_poll_at(t, ts - MS(1), ts - US(900), 0, holder, loc);
    trace_wake_on(t, end - US(5), 0, 0, holder);
    trace_poll_at(t, end, end + US(20), 0, holder, loc);
    trace_wake_on(t, end + US(10), 0, holder, task);
    poll_in(t, end + US(30), task, "get");
}

static void ticks_beside_a_lock(struct trace *t, int64_t start, int task, const char *name)
{
    int64_t ts = start;
    for (int tick = 0; tick < 12; tick++) {
        trace_task_dump(t, ts + 1, task, STACK(LOCK, OWN("get", 7)));
        ts = after_timer(t, ts + MS(11) + US(90), task, name);
    }
    trace_task_dump(t, ts + 1, task, STACK(LOCK, OWN("get", 7)));
    is_given_lock(t, start, ts + MS(5), task, 1001);
}

TEST(a_timer_that_ticks_beside_a_lock_makes_no_repeated_calls)
{
    const char *report = report_with("get", ticks_beside_a_lock);
    assert_findings(report, "rule IN ('holder', 'contention'), line", "1,7");
    assert_contains(json_at(report, "$.findings[0].message"), "for a lock");
}

static void times_out_and_calls(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_task_dump(t, ts + 1, task, STACK(LOCK, OWN("get", 7)));
    ts = after_timer(t, ts + MS(40) + MS(1) * task, task, name);
    after_timer(t, ts + MS(2) + US(500), task, name);
}

TEST(a_lock_that_every_waiter_gives_up_on_hangs)
{
    assert_contains(json_at(report_with("get", times_out_and_calls), "$.findings[0].message"),
                    "timed out waiting for a lock");
}

static void is_blocked_out(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_poll(t, ts + MS(1), ts + MS(28), 0, 1000 + task);
    after_timer(t, ts + MS(28) + US(50), task, name);
}

TEST(a_timer_that_the_only_worker_was_too_busy_for_is_no_slow_call)
{
    assert_findings(report_with("get", is_blocked_out), "rule", "slowed_requests");
}

static void selects(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_task_dump(t, ts + 1, task, STACK(SLEEP, OWN("deadline", 3), OWN("get", 7)));
    trace_task_dump(t, ts + 1, task, STACK(SLEEP, OWN("prices", 5), OWN("get", 8)));
    after_timer(t, ts + (task % 20 ? MS(2) : MS(155)), task, name);
}

static void has_a_timeout(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_task_dump(t, ts + 1, task, STACK(SLEEP, OWN("prices", 5), OWN("get", 8)));
    trace_task_dump(t, ts + 1, task, STACK(SLEEP, OWN("get", 8)));
    after_timer(t, ts + (task % 20 ? MS(2) : MS(155)), task, name);
}

TEST(a_slow_select_names_both_branches_and_a_timeout_is_none)
{
    const char *report = report_with("get", selects);
    assert_findings(report, "rule, line", "slow_call,3");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "same time: app::prices (src/app.rs:5)");
    report = report_with("get", has_a_timeout);
    assert_findings(report, "rule, line", "slow_call,5");
    assert_lacks(json_at(report, "$.findings[0].message"), "same time");
}

static void serves_and_idles(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_span_enter(t, ts + US(5), task, 1000 + task, "request");
    trace_span_exit(t, ts + US(10), task, 1000 + task, "request");
    after_timer(t, ts + MS(155), task, name);
}

TEST(a_connection_that_is_kept_alive_is_idle_and_getting_one_is_a_call)
{
    assert_findings(report_with("connection", serves_and_idles), "rule", "");
    assert_findings(report_with("get_connection", serves_and_idles), "rule", "slow_call");
}

TEST(tokios_own_span_for_a_task_is_no_request)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    for (int task = 1; task <= 20; task++) {
        trace_spawn(t, MS(task) - 1, task, DEFAULT_LOC);
        poll_in(t, MS(task), task, task % 2 ? "runtime.spawn" : "get");
    }
    assert_sql(save(t), "SELECT name, count(*) FROM requests JOIN spans USING (span_id) GROUP BY 1",
               "get,10");
}

TEST(requests_that_one_of_them_wakes_together_are_no_queue)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    for (int task = 1; task <= 10; task++) {
        trace_spawn(t, MS(task) - 1, task, DEFAULT_LOC);
        poll_in(t, MS(task), task, "get");
    }
    after_timer(t, MS(400), 1, "get");
    for (int task = 2; task <= 10; task++) {
        trace_wake_on(t, MS(400) + US(task), 0, 1, task);
        poll_in(t, MS(400) + US(30 * task), task, "get");
    }
    for (int task = 11; task <= 40; task++)
        poll_in(t, MS(100 * task), task, "get");
    assert_contains(json_query(report_of(save(t)), "SELECT rule FROM findings"), "slow_call");
}

/* Other jobs fill the pool until 200 ms into each second, and then its threads catch up at once. */
TEST(a_pool_that_others_fill_is_not_sized_by_its_victims)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    for (int task = 1; task < 1000; task++) {
        int64_t ts = MS(10) * task, into_second = ts % MS(1000);
        int64_t done =
            into_second <= MS(200) ? ts - into_second + MS(202) + into_second / 100 : ts + MS(2);
        trace_spawn(t, ts - 1, task, DEFAULT_LOC);
        poll_in(t, ts, task, "get");
        trace_wake_on(t, done + US(30), UNKNOWN_WORKER, 0, task);
        poll_in(t, done + US(32), task, "get");
    }
    assert_findings(report_of(textf("%s --only waits", save(t))),
                    "rule, message LIKE '%at a time%'", "blocking_pool,0");
}

/* One task opens a span each round, and waits in it with that stack. Every tenth wait is long. */
static const char *report_of_rounds(struct named_stack stack)
{
    struct trace *t = new_trace();
    int64_t ts = MS(1);
    trace_unpark(t, 0, 0, 0);
    trace_spawn(t, 1, 1, DEFAULT_LOC);
    trace_poll(t, 2, US(10), 0, 1);
    for (int round = 1; round <= REQUESTS; round++, ts += MS(1)) {
        trace_task_dump(t, ts + 1, 1, stack);
        for (int poll = 0; poll < 2; poll++) {
            ts += poll ? MS(1) * (round % SLOW_EVERY ? 2 : 150) : 0;
            trace_wake_on(t, ts - US(2), 0, 0, 1);
            trace_poll(t, ts, ts + US(20), 0, 1);
            trace_span_enter(t, ts + US(1), 1, round, "next_job");
            trace_span_exit(t, ts + US(19), 1, round, "next_job");
        }
    }
    return report_of(textf("%s --only waits", save(t)));
}

TEST(a_consumer_that_receives_inside_its_span_is_idle)
{
    assert_findings(report_of_rounds(STACK(SLEEP, OWN("next_job", 3))), "rule", "slow_call");
    assert_findings(report_of_rounds(STACK(CODE("tokio::sync::mpsc::chan::Rx<T,S>::recv",
                                                TOKIO_FILE("sync/mpsc/chan.rs"), 9),
                                           OWN("next_job", 3))),
                    "rule", "");
}

static void waits_for_either_holder(struct trace *t, int64_t ts, int task, const char *name)
{
    trace_task_dump(t, ts + 1, task, STACK(LOCK, OWN("take", 2)));
    is_given_lock(t, ts, ts + MS(155), task, task % 30 ? 1001 : 1002);
}

TEST(two_locks_that_one_helper_takes_have_a_holder_each)
{
    const char *report = report_with("get", waits_for_either_holder);
    assert_contains(json_at(report, "$.findings[0].message"), "src/rates.rs:1:1 held it");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "30.0% of that time, the cause was the task spawned at src/stock.rs");
}

/* Each connection serves a request and idles, until the first ends and wakes all the others. */
TEST(a_shutdown_that_wakes_idle_connections_is_no_queue)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    for (int task = 1; task <= 30; task++) {
        trace_spawn(t, MS(task) - 1, task, DEFAULT_LOC);
        poll_in(t, MS(task), task, "get");
    }
    for (int task = 1; task <= 30; task++) {
        trace_wake_on(t, MS(900) + US(30 * task - 20), 0, task - 1, task);
        trace_poll(t, MS(900) + US(30 * task), MS(900) + US(30 * task + 20), 0, task);
    }
    assert_sql(save(t), "SELECT count(*) FROM wait_causes", "0");
}

/* Every 50 ms, goroutine 1 gives an item to goroutine 2, which passes it on to 3, and so on. */
TEST(idle_stages_that_share_a_function_are_no_queue)
{
    enum { LAST = 5 };
    struct go_trace t = new_go_trace(23);
    uint64_t receiving = go_stack(&t, "runtime.chanrecv2", "main.stage");
    go_running(&t, 0, 0, 1);
    for (uint64_t id = 2; id <= LAST; id++)
        go_event(&t, 0, GO_CREATE_BLOCKED, id, receiving, 0);
    for (uint64_t round = 0; round < 40; round++) {
        int ms = 50 * (int)round + 1;
        go_event(&t, ms, GO_UNBLOCK, 2, 2 * round + 1, 0);
        go_event(&t, ms, GO_BLOCK, go_string(&t, "sleep"), go_stack(&t, "time.Sleep", "main.main"));
        for (uint64_t id = 2; id <= LAST; id++) {
            go_event(&t, ++ms, GO_START, id, 2 * round + 2);
            if (id < LAST)
                go_event(&t, ms, GO_UNBLOCK, id + 1, 2 * round + 1, 0);
            go_event(&t, ++ms, GO_BLOCK, go_string(&t, "chan receive"), receiving);
        }
        go_event(&t, ms + 40, GO_UNBLOCK, 1, 2 * round + 1, 0);
        go_event(&t, ms + 40, GO_START, 1, 2 * round + 2);
    }
    const char *path = save_go_trace(&t);
    assert_sql(path, "SELECT count(*) > 100 FROM waits WHERE role_rule LIKE '%in turn'", "1");
    assert_sql(path, "SELECT count(*) FROM wait_causes", "0");
}

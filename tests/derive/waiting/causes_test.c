/* From paths to causes: on real recordings with planted faults, and on what only looks like one. */
#include "support/seeds.h"

#include <math.h>

static const char *report_on(const char *mode)
{
    return report_of(sample_recording(textf("inn/%s.bin.gz", mode)));
}

static const char *line_of(const char *mark)
{
    return textf("%d", planted_line("inn/src/faults.rs", mark));
}

static const char *fact(const char *report, const char *name)
{
    return json_at(report, textf("$.findings[0].facts.%s", name));
}

/* The first finding has that rule and the waiters' line, and no other is more than a note. */
static const char *check_cause(const char *mode, const char *rule, const char *waiter)
{
    const char *report = report_on(mode);
    assert_text(json_query(report, "SELECT rule FROM findings WHERE severity != 'info'"), rule);
    if (waiter)
        assert_text(json_at(report, "$.findings[0].line"), line_of(waiter));
    assert_text(json_query(report, "SELECT count(*) FROM all_findings WHERE rule = 'span_outlier'"),
                "0");
    return report;
}

TEST(a_holder_is_named_with_its_line_and_what_it_did)
{
    const char *report = check_cause("lock", "holder", "lock-waiter");
    assert_text(fact(report, "culprit_line"), line_of("lock-holder"));
    assert_contains(fact(report, "culprit"), textf("faults.rs:%s", line_of("lock-spawn")));
    assert_contains(json_at(report, "$.findings[0].message"), "held it and waited on a timer");
}

TEST(too_few_permits_are_counted)
{
    const char *report = check_cause("permits", "contention", "permits-waiter");
    assert_text(fact(report, "at_once"), "2");
    assert_text(fact(report, "culprit_line"), line_of("permits-holder"));
}

TEST(a_busy_actor_is_a_bottleneck)
{
    const char *report = check_cause("actor", "bottleneck", "actor-waiter");
    assert_text(fact(report, "culprit_line"), line_of("actor-work"));
    assert_text(json_query(report, "SELECT :json ->> '$.findings[0].facts.busy_pct' > 80"), "1");
}

TEST(repeated_calls_come_with_the_field_that_predicts_them)
{
    assert_contains(
        json_at(check_cause("repeats", "repeated", "repeats-call"), "$.findings[0].also"),
        "nights");
}

TEST(a_full_blocking_pool_is_sized)
{
    assert_text(fact(check_cause("pool", "blocking_pool", "pool-waiter"), "at_once"), "2");
}

TEST(one_slow_call_is_told_with_what_it_waited_on)
{
    assert_contains(
        json_at(check_cause("call", "slow_call", "call-waiter"), "$.findings[0].message"),
        "in one long call, waiting on the network");
}

TEST(a_deadlock_names_both_tasks)
{
    const char *message = json_at(check_cause("deadlock", "hang", NULL), "$.findings[0].message");
    assert_contains(message, textf("faults.rs:%s", line_of("deadlock-first-spawn")));
    assert_contains(message, textf("faults.rs:%s", line_of("deadlock-second-spawn")));
}

TEST(a_service_that_uses_them_all_well_has_no_finding)
{
    check_cause("healthy", "", NULL);
}

TEST(a_database_gives_the_same_causes)
{
    output_of(T9("import", sample_recording("inn/lock.bin.gz"), "-o", "saved.db"));
    assert_text(json_at(report_of("saved.db"), "$.findings"),
                json_at(report_on("lock"), "$.findings"));
}

enum { REQUESTS = 300, HELPER = 5000 };

static void poll_in_span(struct trace *t, int64_t ts, int task)
{
    trace_poll(t, ts, ts + US(20), 0, task);
    trace_span_enter(t, ts + US(1), task, task, "get");
    trace_span_exit(t, ts + US(19), task, task, "get");
}

enum relay { DIRECT, THROUGH_A_TASK, ON_A_THREAD };

/*
 * A request comes every 5 ms, and waits once for as long as `latency_ns` says. There are no task
 * dumps.
 */
static const char *findings_for(enum relay relay, int64_t (*latency_ns)(struct dice *, int request))
{
    struct trace *t = new_trace();
    struct dice dice = {1};
    trace_unpark(t, 0, 0, 0);
    trace_unpark(t, 0, 1, 0);
    for (int task = 1; task <= REQUESTS; task++) {
        int64_t end_ns = MS(5 * task) + US(100) + latency_ns(&dice, task) / US(500) * US(500) +
                         task % 9 * US(40);
        trace_spawn(t, MS(5 * task) - 1, task, DEFAULT_LOC);
        poll_in_span(t, MS(5 * task), task);
        if (relay == THROUGH_A_TASK) {
            trace_wake_on(t, end_ns - US(5), 1, 0, HELPER);
            trace_poll_at(t, end_ns - US(4), end_ns + US(1), 1, HELPER, "src/client.rs:1:1");
        }
        trace_wake_on(t, end_ns, relay == ON_A_THREAD ? UNKNOWN_WORKER : 1,
                      relay == THROUGH_A_TASK ? HELPER : 0, task);
        poll_in_span(t, end_ns + US(2), task);
    }
    return json_query(report_of(textf("%s --only waits", save(t))),
                      "SELECT rule FROM all_findings WHERE severity != 'info'");
}

static int64_t steady(struct dice *dice, int request)
{
    return MS(30);
}

static int64_t exponential(struct dice *dice, int request)
{
    return MS(1) + (int64_t)(-15e6 * log((double)(1 + roll(dice, 1000)) / 1000));
}

static int64_t with_cache_misses(struct dice *dice, int request)
{
    return request % 10 ? MS(1) : MS(9);
}

static int64_t sometimes_slow(struct dice *dice, int request)
{
    return request % 20 ? MS(3) : MS(150);
}

LONG_TEST(calls_that_run_side_by_side_are_no_queue_however_they_are_relayed)
{
    for (enum relay relay = DIRECT; relay <= ON_A_THREAD; relay++) {
        note_case("relay %d", relay);
        assert_text(findings_for(relay, steady), "");
        assert_text(findings_for(relay, exponential), "");
        assert_text(findings_for(relay, with_cache_misses), "");
        assert_text(findings_for(relay, sometimes_slow), "slow_call");
    }
}

TEST(requests_whose_wakes_are_not_recorded_say_how_to_record_them)
{
    struct trace *t = new_trace();
    for (int task = 1; task <= 30; task++) {
        poll_in_span(t, MS(5 * task), task);
        poll_in_span(t, MS(5 * task + 2), task);
    }
    assert_contains(output_of(analyze(save(t))), "dial9_axum");
}

TEST(a_request_that_a_stall_made_slow_joins_that_finding)
{
    assert_contains(json_at(report_of(orders_recording()), "$.findings[0].also"),
                    "slowed_requests");
}

/* Two tasks take 10 ms for each job, and serve bursts of twelve requests in turn. */
TEST(a_queue_that_several_tasks_serve_says_how_many)
{
    struct trace *t = new_trace();
    trace_unpark(t, 0, 0, 0);
    trace_unpark(t, 0, 1, 0);
    for (int i = 0; i < REQUESTS; i++) {
        int task = 1 + i, place = i % 12, server = HELPER + i % 2;
        int64_t start_ns = MS(100) * (1 + i / 12) + US(50) * place;
        int64_t end_ns = start_ns + MS(10) * (1 + place / 2);
        trace_spawn(t, start_ns - 1, task, DEFAULT_LOC);
        poll_in_span(t, start_ns, task);
        trace_wake_on(t, end_ns - US(5), 1, 0, server);
        trace_poll_at(t, end_ns - US(4), end_ns + US(1), 1, server, "src/pool.rs:1:1");
        trace_wake_on(t, end_ns, 1, server, task);
        poll_in_span(t, end_ns + US(2), task);
    }
    assert_sql(save(t), "SELECT cause, at_once FROM wait_causes", "bottleneck,2");
}

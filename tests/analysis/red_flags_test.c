/* Uneven workers, a shortage of CPU, and tasks that wake themselves. */
#include "support/test.h"

static const char *findings_of(struct trace *t, const char *analyzer)
{
    return json_query(report_of(textf("%s --only %s", save(t), analyzer)),
                      "SELECT rule, severity FROM findings");
}

/* Both workers are observed for a second. Worker 0 runs 300 polls. */
static struct trace *beside_300_polls(int others)
{
    struct trace *t = new_trace();
    for (int worker = 0; worker < 2; worker++) {
        trace_unpark(t, MS(1), worker, 0);
        for (int i = 1; i <= (worker ? others : 300); i++)
            trace_poll(t, MS(2 * i), MS(2 * i + 1), worker, worker + 1);
        trace_park(t, MS(700), worker, MS(690));
    }
    trace_mark(t, MS(1001));
    return t;
}

TEST(over_three_times_the_polls_of_another_worker_is_an_imbalance)
{
    assert_text(findings_of(beside_300_polls(99), "utilization"), "worker_imbalance,info");
    assert_text(findings_of(beside_300_polls(100), "utilization"), "");
}

TEST(workers_of_different_runtimes_are_not_compared)
{
    struct trace *t = beside_300_polls(10);
    trace_metadata(t, "runtime.a", "0");
    trace_metadata(t, "runtime.b", "1");
    assert_text(findings_of(t, "utilization"), "");
}

/* Forty active periods, of which the first `starved` get a quarter of a CPU. */
static struct trace *active_periods(int starved, int64_t dur_ns)
{
    struct trace *t = new_trace();
    int64_t cpu_ns = 0;
    for (int i = 1; i <= 40; i++) {
        trace_unpark(t, MS(10 * i), 0, cpu_ns);
        cpu_ns += i <= starved ? dur_ns / 4 : dur_ns;
        trace_park(t, MS(10 * i) + dur_ns, 0, cpu_ns);
    }
    return t;
}

TEST(over_a_tenth_of_active_periods_mostly_off_cpu_is_contention)
{
    assert_text(findings_of(active_periods(5, MS(2)), "utilization"), "cpu_contention,warning");
    assert_text(findings_of(active_periods(4, MS(2)), "utilization"), "");
    assert_text(findings_of(active_periods(40, MS(1)), "utilization"), "");
}

static struct trace *forty_wakes(int by_itself)
{
    struct trace *t = new_trace();
    for (int i = 1; i <= 40; i++) {
        trace_poll(t, MS(i), MS(i) + US(100), 0, 1);
        if (i <= by_itself)
            trace_wake(t, MS(i) + US(50), 1, 1);
        else
            trace_wake(t, MS(i) + US(500), 0, 1);
    }
    trace_poll(t, MS(41), MS(42), 0, 1);
    return t;
}

TEST(tasks_that_send_over_half_of_their_own_wakes_are_reported)
{
    assert_text(findings_of(forty_wakes(21), "polls"), "self_wakes,info");
    assert_text(findings_of(forty_wakes(20), "polls"), "");
}

/* 12,000 polls of one task, each `period_ns` after the last. */
static struct trace *polled_every(int64_t period_ns)
{
    struct trace *t = new_trace();
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    for (int64_t i = 1; i <= 12000; i++)
        trace_poll(t, MS(1) + i * period_ns, MS(1) + i * period_ns + 500, 0, 1);
    return t;
}

TEST(a_task_polled_over_fifty_thousand_times_a_second_is_spinning)
{
    assert_text(findings_of(polled_every(US(19)), "polls"), "spinning,warning");
    assert_text(findings_of(polled_every(US(21)), "polls"), "");
}

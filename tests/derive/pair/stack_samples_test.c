/* Whose a sample is, how much time a context switch cost, and why a poll was long. */
#include "support/test.h"

#define PAY CODE("cart::pay", "src/cart.rs", 31)
#define PACK CODE("cart::pack", "src/cart.rs", 44)
#define WORKERS "SELECT ifnull(worker_id, 'none') FROM samples ORDER BY ts_ns"
#define OFF_CPU "SELECT off_cpu_ns FROM samples WHERE source = 'sched' ORDER BY ts_ns"
#define WHY "SELECT why FROM polls"

/* A poll from 10 ms to 110 ms that fills an active period, in which `cpu_ms` were used. */
static struct trace *long_poll(int cpu_ms)
{
    struct trace *t = new_trace();
    trace_unpark(t, MS(10), 0, 0);
    trace_poll(t, MS(10), MS(110), 0, 1);
    trace_park(t, MS(110), 0, MS(cpu_ms));
    return t;
}

TEST(the_thread_decides_the_worker_not_the_samples_own_id)
{
    struct trace *t = long_poll(100);
    trace_poll(t, MS(10), MS(110), 1, 2);
    trace_sample_on(t, MS(20), ON_CPU, UNKNOWN_WORKER, TID_OF(0), STACK(PAY));
    trace_sample_on(t, MS(30), ON_CPU, 1, TID_OF(0), STACK(PAY));
    assert_sql(save(t), "SELECT worker_id, task_id FROM samples", "0,1\n0,1");
}

TEST(an_unnamed_thread_falls_back_on_the_ids_of_its_samples)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(9), 3, 1);
    trace_sample_on(t, MS(2), ON_CPU, UNKNOWN_WORKER, 500, STACK(PAY));
    trace_sample_on(t, MS(3), ON_CPU, 3, 500, STACK(PAY));
    trace_sample_on(t, MS(4), ON_CPU, BLOCKING_POOL, 600, STACK(PAY));
    assert_sql(save(t), WORKERS, "3\n3\nnone");
}

TEST(neither_thread_is_the_worker_while_it_changes_threads)
{
    struct trace *t = new_trace();
    trace_park_on(t, MS(1), 0, 500, 0);
    trace_sample_on(t, MS(2), SWITCH, 0, 500, STACK(PAY));
    trace_unpark_on(t, MS(10), 0, 500, 0, -1);
    trace_sample_on(t, MS(12), ON_CPU, 0, 500, STACK(PAY));
    trace_sample_on(t, MS(13), ON_CPU, 0, 600, STACK(PAY));
    trace_park_on(t, MS(20), 0, 600, 0);
    trace_sample_on(t, MS(21), SWITCH, 0, 600, STACK(PAY));
    trace_sample_on(t, MS(22), ON_CPU, 0, 500, STACK(PAY));
    assert_sql(save(t), WORKERS, "0\nnone\nnone\n0\nnone");
}

TEST(a_sample_belongs_to_the_poll_that_encloses_it)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(20), 0, 1);
    const int64_t times[] = {MS(10) - 1, MS(10), MS(20), MS(20) + 1};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        trace_sample(t, times[i], ON_CPU, 0, STACK(PAY));
    assert_sql(save(t), "SELECT ifnull(poll_id, 0) FROM samples ORDER BY ts_ns", "0\n1\n1\n0");
}

TEST(a_switch_outside_a_poll_is_idleness)
{
    struct trace *t = long_poll(100);
    trace_sample(t, MS(111), SWITCH, 0, SLEEPING_IN(PAY));
    trace_mark(t, MS(900));
    const char *report = report_of(save(t));
    assert_metric(report, "blocking.count", "0");
    assert_metric(report, "blocking.total_ns", "0");
}

TEST(a_switch_on_the_way_back_to_user_code_is_preemption)
{
    static const char *const paths[] = {"exit_to_user_mode_prepare", "do_notify_resume",
                                        "__cond_resched", "asm_sysvec_apic_timer_interrupt"};
    struct trace *t = long_poll(0);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(PAY));
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        trace_sample(t, MS(20 + i), SWITCH, 0, STACK(KERNEL("__schedule"), KERNEL(paths[i]), PAY));
    assert_sql(save(t), "SELECT preempted FROM samples ORDER BY ts_ns", "0\n1\n1\n1\n1");
    const char *report = report_of("trace.bin");
    assert_metric(report, "blocking.count", "1");
    assert_metric(report, "blocking.preempted", "4");
    assert_metric(report, "blocking.total_ns", "9000000");
}

TEST(time_off_the_cpu_ends_at_the_next_sample_or_the_polls_end)
{
    struct trace *t = long_poll(0);
    trace_sample(t, MS(20), SWITCH, 0, SLEEPING_IN(PAY));
    trace_sample(t, MS(25), ON_CPU, 0, STACK(PAY));
    trace_sample(t, MS(70), SWITCH, 0, SLEEPING_IN(PAY));
    trace_sample_on(t, MS(80), ON_CPU, BLOCKING_POOL, 600, STACK(PAY));
    assert_sql(save(t), OFF_CPU, "5000000\n40000000");
}

TEST(time_off_the_cpu_is_at_most_what_the_period_lost)
{
    struct trace *t = long_poll(93);
    trace_sample(t, MS(20), SWITCH, 0, SLEEPING_IN(PAY));
    assert_sql(save(t), OFF_CPU, "7000000");
}

TEST(switches_that_add_up_to_more_than_was_lost_are_scaled_down)
{
    struct trace *t = long_poll(60);
    trace_sample(t, MS(60), SWITCH, 0, SLEEPING_IN(PAY));
    trace_sample(t, MS(80), SWITCH, 0, SLEEPING_IN(PACK));
    assert_sql(save(t), OFF_CPU, "16000000\n24000000");
}

TEST(blockers_are_ranked_by_time_not_by_count)
{
    struct trace *t = long_poll(0);
    for (int i = 0; i < 50; i++)
        trace_sample(t, MS(11) + US(i), SWITCH, 0, SLEEPING_IN(PACK));
    trace_sample(t, MS(12), SWITCH, 0, SLEEPING_IN(PAY));
    const char *report = report_of(save(t));
    assert_text(json_at(report, "$.analyzers.blocking.tables.blockers[0].own_symbol"), "cart::pay");
    assert_contains(output_of(analyze("trace.bin --only blocking")), "at most");
}

TEST(a_poll_that_slept_was_blocked_at_its_own_line)
{
    struct trace *t = long_poll(1);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(PAY));
    assert_sql(save(t), WHY, "blocked");
    assert_findings(report_of("trace.bin --only long_polls"),
                    "rule, severity, file, line, message LIKE '%nanosleep%'",
                    "blocked,critical,src/cart.rs,31,1");
}

TEST(a_poll_that_the_kernel_interrupted_was_preempted)
{
    struct trace *t = long_poll(5);
    trace_sample(t, MS(12), SWITCH, 0, PREEMPTED_IN(PAY));
    assert_sql(save(t), WHY, "preempted");
}

TEST(one_preempted_poll_of_20_ms_is_no_warning)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(30), 0, 1);
    trace_sample(t, MS(11), SWITCH, 0, PREEMPTED_IN(PAY));
    assert_findings(report_of(textf("%s --only long_polls", save(t))), "rule, severity",
                    "preempted,info");
}

TEST(preemption_does_not_excuse_a_poll_that_ran_long_anyway)
{
    struct trace *t = long_poll(30);
    trace_sample(t, MS(15), ON_CPU, 0, STACK(PACK));
    trace_sample(t, MS(20), SWITCH, 0, PREEMPTED_IN(PACK));
    assert_findings(report_of(textf("%s --only long_polls", save(t))),
                    "rule, line, message LIKE '%also preempted, for at most 70.0 ms%'",
                    "on_cpu,44,1");
}

TEST(a_short_wait_does_not_explain_a_busy_poll)
{
    struct trace *t = long_poll(98);
    trace_sample(t, MS(11), SWITCH, 0, SLEEPING_IN(PAY));
    for (int ms = 15; ms < 110; ms += 10)
        trace_sample(t, MS(ms), ON_CPU, 0, STACK(LIBC("memcpy"), PACK));
    save(t);
    assert_findings(report_of("trace.bin --only long_polls"), "rule, line", "on_cpu,44");
}

#define TOKIO(symbol) CODE(symbol, "/c/registry/src/index/tokio-1.40.0/src/lib.rs", 1)
#define STD_LOCK CODE("std::sync::Mutex<T>::lock", "/rustc/0/library/std/src/sync/mutex.rs", 1)

static const char *advice_for_waiting_in(const char *syscall, struct named_frame caller)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(70), 0, 1);
    trace_sample(t, MS(11), SWITCH, 0,
                 STACK(KERNEL("__schedule"), KERNEL("wait"), KERNEL(textf("__x64_sys_%s", syscall)),
                       STD_LOCK, caller, CODE("app::serve", "src/serve.rs", 4)));
    return json_at(report_of(save(t)), "$.findings[0].advice");
}

TEST(only_a_lock_of_ones_own_can_be_made_async)
{
    struct named_frame pool = TOKIO("tokio::runtime::blocking::pool::Spawner::spawn_task");
    assert_contains(advice_for_waiting_in("futex", CODE("app::get", "src/get.rs", 9)),
                    "use an async lock");
    assert_contains(advice_for_waiting_in("futex", pool), "fewer and larger calls");
    assert_contains(advice_for_waiting_in("clone3", pool), "fewer and larger calls");
    assert_contains(
        advice_for_waiting_in("futex", TOKIO("tokio::runtime::time::Handle::reregister")),
        "Tokio's own");
}

TEST(the_cpu_clock_alone_tells_on_from_off_the_cpu)
{
    assert_sql(save(long_poll(90)), WHY, "on_cpu");
    assert_sql(save(long_poll(10)), WHY, "off_cpu");
}

TEST(without_evidence_a_poll_has_no_reason)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(110), 0, 1);
    assert_sql(save(t), WHY, "unknown");
    trace_sample(t, MS(20), ON_CPU, 0, STACK(PAY));
    assert_sql(save(t), "SELECT why != 'on_cpu' FROM polls", "1");
}

TEST(samples_alone_give_hotspots_by_leaf_and_no_utilization)
{
    struct trace *t = new_trace();
    trace_sample(t, MS(10), ON_CPU, UNKNOWN_WORKER, STACK(PAY));
    trace_sample(t, MS(20), ON_CPU, UNKNOWN_WORKER, STACK(PACK, PAY));
    trace_sample(t, MS(30), ON_CPU, UNKNOWN_WORKER, STACK(LIBC("malloc"), PAY));
    trace_sample(t, MS(40), ON_CPU, UNKNOWN_WORKER, STACK(KERNEL("clear_page"), PAY));
    trace_sample(t, MS(45), SWITCH, UNKNOWN_WORKER, SLEEPING_IN(PAY));
    const char *report = report_of(save(t));
    assert_metric(report, "summary.duration_ns", "35000000");
    assert_metric(report, "hotspots.samples", "4");
    assert_metric(report, "hotspots.app_pct", "50");
    assert_metric(report, "hotspots.allocator_pct", "25");
    assert_metric(report, "hotspots.kernel_pct", "25");
    assert_metric(report, "utilization.mean_pct", "null");
}

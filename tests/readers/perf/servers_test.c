/* Servers under the Linux scheduler: event loops, slow calls, and waits that cross processes. */
#include "support/perf_text.h"
#include "support/test.h"

#define SCANNING IN_APP("40", "scan_keys") IN_APP("31", "loop") MAIN
#define WRITING                                                                                    \
    IN_KERNEL("__x64_sys_write") IN_LIBC("write") IN_APP("50", "reply") IN_APP("32", "loop") MAIN

/* Twenty quick turns, and then one of 200 ms that `fill` gives its events. */
static const char *report_of_loop(void (*fill)(struct buf *text, int us))
{
    struct buf *text = new_buf();
    for (int us = 0; us < 100000; us += 5000) {
        perf_run(text, 2, us);
        perf_block(text, 2, us + 100, LOOPING);
    }
    perf_run(text, 2, 100000);
    fill(text, 100000);
    perf_block(text, 2, 300000, LOOPING);
    perf_run(text, 2, 310000);
    return report_of(write_text("perf.txt", text->data));
}

static void sample(struct buf *text, int us, const char *stack)
{
    perf_line(text, 2, us, textf("5000000 cpu-clock:\n%s", stack));
}

static void scans(struct buf *text, int us)
{
    for (int i = 1; i < 40; i++)
        sample(text, us + 5000 * i, SCANNING);
}

static void sleeps(struct buf *text, int us)
{
    perf_block(text, 2, us + 100,
               IN_KERNEL("__x64_sys_fsync") IN_LIBC("fsync") IN_APP("60", "save") MAIN);
    perf_run(text, 2, us + 199000);
}

static void serves_many(struct buf *text, int us)
{
    for (int i = 1; i < 40; i++)
        sample(text, us + 5000 * i, i % 3 ? SCANNING : WRITING);
}

static void loses_its_switches(struct buf *text, int us)
{
    sample(text, us + 50, SCANNING);
}

static void loses_its_stack(struct buf *text, int us)
{
    sample(text, us + 50, SCANNING);
    perf_line(text, 2, us + 100, "PERF_RECORD_SWITCH OUT");
    perf_run(text, 2, us + 199000);
}

TEST(a_long_turn_names_the_function_that_ran_or_blocked)
{
    const char *report = report_of_loop(scans);
    assert_text(json_query(report, ALARMS), "long_turn");
    assert_contains(json_at(report, "$.findings[0].message"), "took 200 ms");
    assert_contains(json_at(report, "$.findings[0].place"), "scan_keys < loop");
    report = report_of_loop(sleeps);
    assert_text(json_query(report, ALARMS), "long_turn");
    assert_contains(json_at(report, "$.findings[0].message"), "blocked for 199 ms in fsync()");
    assert_contains(json_at(report, "$.findings[0].place"), "save");
}

TEST(a_loop_that_is_only_busy_or_that_lost_events_has_no_long_turn)
{
    assert_text(json_query(report_of_loop(serves_many), ALARMS), "");
    assert_text(json_query(report_of_loop(loses_its_switches), ALARMS), "");
    assert_text(json_query(report_of_loop(loses_its_stack), ALARMS), "");
}

static const char *waker_by(const char *stack)
{
    struct buf *text = new_buf();
    perf_run(text, 2, 0);
    perf_run(text, 3, 10);
    perf_block(text, 2, 100, LOOPING);
    perf_wake(text, 3, 500, 2, stack);
    perf_run(text, 2, 520);
    perf_block(text, 3, 550, LOOPING);
    perf_block(text, 2, 560, LOOPING);
    return rows_of(write_text("perf.txt", text->data),
                   "SELECT (SELECT recorded_id FROM tasks WHERE task_id = waker_task_id)"
                   " FROM polls WHERE ready_by = 'wake'");
}

TEST(a_wake_names_a_thread_of_another_process_unless_it_was_only_interrupted)
{
    assert_text(waker_by(IN_KERNEL("pipe_write")), "3");
    assert_text(waker_by(IN_KERNEL("complete_signal") IN_KERNEL("__x64_sys_kill")), "3");
    assert_text(waker_by(IN_KERNEL("do_softirq") IN_KERNEL("__dev_queue_xmit")), "3");
    assert_text(waker_by(IN_KERNEL("do_softirq")), "");
    assert_text(waker_by(IN_KERNEL("complete_signal") IN_KERNEL("sysvec_apic_timer_interrupt")),
                "");
}

/* Process 2 idles for a second, and then wakes 3, 4 and 5, which each waited with that stack. */
static const char *trace_of_sessions(const char *idling, const char *waiting)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 10000; us += 1000) {
        for (int pid = 2; pid <= 5; pid++) {
            perf_run(text, pid, us + 100 * pid);
            perf_block(text, pid, us + 100 * pid + 50, us == 9000 && pid > 2 ? waiting : idling);
        }
    }
    perf_run(text, 2, 1000000);
    for (int pid = 3; pid <= 5; pid++) {
        perf_wake(text, 2, 1000000 + 100 * pid, pid,
                  IN_KERNEL("complete_signal") IN_APP("70", "commit"));
        perf_run(text, pid, 1000010 + 100 * pid);
        perf_block(text, pid, 1000050 + 100 * pid, idling);
    }
    perf_block(text, 2, 1001000, idling);
    return write_text("perf.txt", text->data);
}

TEST(the_backend_that_idles_with_a_row_lock_is_named_once_for_all_its_waiters)
{
    trace_of_sessions(POLLING IN_APP("30", "secure_read") MAIN,
                      POLLING IN_APP("40", "XactLockTableWait") IN_APP("50", "heap_update") MAIN);
    output_of(T9("import", "perf.txt", "-o", "saved.db"));
    for (size_t i = 0; i < 2; i++) {
        const char *report = report_of(i ? "saved.db" : "perf.txt");
        assert_text(json_query(report, ALARMS), "holder");
        assert_contains(json_at(report, "$.findings[0].message"), "3 of ");
        assert_contains(json_at(report, "$.findings[0].message"),
                        "a row lock, while thread 2 (app) held it");
    }
    assert_contains(output_of(T9("explain", "perf.txt", "--request", "app")), "at: secure_read");
}

TEST(a_condition_that_an_idle_peer_signals_is_a_lock_without_any_rule)
{
    trace_of_sessions(LOOPING, IN_KERNEL("__x64_sys_futex") IN_LIBC("pthread_cond_wait")
                                   IN_APP("40", "lock_row") IN_APP("50", "update")
                                       IN_APP("31", "loop") MAIN);
    assert_sql("perf.txt",
               "SELECT cause, requests, recorded_id FROM wait_causes c"
               " JOIN tasks t ON t.task_id = culprit_task_id",
               "holder,3,2");
}

TEST(the_stage_that_keeps_running_sets_the_pace_and_is_no_fault)
{
    struct buf *text = new_buf();
    perf_run(text, 2, 0);
    perf_run(text, 3, 10);
    for (int us = 100; us < 500000; us += 20000) {
        perf_block(text, 2, us,
                   IN_KERNEL("pipe_write") IN_KERNEL("__x64_sys_write") IN_APP("30", "emit") MAIN);
        perf_wake(text, 3, us + 19000, 2, IN_KERNEL("pipe_read") IN_APP("40", "compress") MAIN);
        perf_run(text, 2, us + 19010);
    }
    perf_block(text, 3, 500000, LOOPING);
    const char *report = report_of(write_text("perf.txt", text->data));
    assert_text(json_query(report, ALARMS), "");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "Its reader, thread 3 (app), sets the pace");
}

/* A thread's every tenth request waits 100 ms with that stack, and the others wait `usual_us`. */
static const char *alarms_of_calls(const char *calling, int usual_us)
{
    struct buf *text = new_buf();
    for (int i = 0, us = 0; i < 60; i++, us += 5000) {
        int call_us = i % 10 == 9 ? 100000 : usual_us;
        perf_run(text, 2, us);
        if (call_us > 0) {
            perf_block(text, 2, us + 50, calling);
            perf_run(text, 2, us += call_us);
        }
        perf_block(text, 2, us + 100, IN_LIBC("accept") IN_APP("30", "serve") MAIN);
    }
    return json_query(report_of(write_text("perf.txt", text->data)), ALARMS);
}

TEST(a_thread_has_slow_calls_only_in_io_that_its_requests_usually_do)
{
    const char *reading = IN_LIBC("recv") IN_APP("40", "ask") IN_APP("31", "serve") MAIN;
    assert_text(alarms_of_calls(reading, 1000), "slow_call");
    assert_text(alarms_of_calls(reading, 0), "");
    assert_text(alarms_of_calls(IN_LIBC("pthread_cond_wait") IN_APP("40", "ask")
                                    IN_APP("31", "serve") MAIN,
                                1000),
                "");
}

TEST(a_slow_call_is_found_among_wakes_that_found_no_work)
{
    struct buf *text = new_buf();
    for (int i = 0, us = 0; i < 120; i++, us += 1000) {
        perf_run(text, 2, us);
        if (i % 3 == 0) {
            perf_block(text, 2, us + 20, IN_LIBC("recv") IN_PYTHON("41") IN_LIBC("_start"));
            us += i == 60 ? 400000 : 20000;
            perf_run(text, 2, us);
        }
        perf_block(text, 2, us + 30, IN_LIBC("accept") IN_PYTHON("31") IN_LIBC("_start"));
    }
    const char *report = report_of(write_text("perf.txt", text->data));
    assert_text(json_query(report, ALARMS), "slow_call");
    assert_contains(json_at(report, "$.findings[0].message"), "A typical request takes 20.0 ms");
}

/* Servers under the Linux scheduler: event loops, and waits that cross processes. */
#include "support/test.h"

#define ALARMS "SELECT rule FROM findings WHERE severity != 'info'"

#define IN_KERNEL(name) "\tffffffff81000010 " name " ([kernel.kallsyms])\n"
#define IN_LIBC(name) "\t20 " name " (/lib/libc.so.6)\n"
#define IN_APP(address, name) "\t" address " " name " (/bin/app)\n"
#define MAIN IN_APP("90", "main")
#define POLLING IN_KERNEL("__x64_sys_epoll_wait") IN_LIBC("epoll_wait")
#define LOOPING POLLING IN_APP("30", "loop") MAIN
#define SCANNING IN_APP("40", "scan_keys") IN_APP("31", "loop") MAIN
#define WRITING                                                                                    \
    IN_KERNEL("__x64_sys_write") IN_LIBC("write") IN_APP("50", "reply") IN_APP("32", "loop") MAIN

/* Times are in microseconds. Each process has one thread, and a CPU of its own. */
static void line(struct buf *text, int pid, int us, const char *event)
{
    buf_printf(text, "app %d/%d [%03d] %d.%06d000: %s\n", pid, pid, pid, 1 + us / 1000000,
               us % 1000000, event);
}

static void run(struct buf *text, int pid, int us)
{
    line(text, pid, us, "PERF_RECORD_SWITCH IN");
}

static void block_as(struct buf *text, int pid, int us, const char *state, const char *stack)
{
    line(text, pid, us,
         textf("sched:sched_switch: prev_comm=app prev_pid=%d prev_prio=120 prev_state=%s ==> "
               "next_comm=other next_pid=99 next_prio=120\n%s",
               pid, state, stack));
    line(text, pid, us + 1, "PERF_RECORD_SWITCH OUT");
}

static void block(struct buf *text, int pid, int us, const char *stack)
{
    block_as(text, pid, us, "S", stack);
}

static void wake(struct buf *text, int pid, int us, int woken, const char *stack)
{
    line(text, pid, us,
         textf("sched:sched_waking: comm=app pid=%d prio=120 target_cpu=000\n%s", woken, stack));
}

/* Twenty quick turns, and then one of 200 ms that `fill` gives its events. */
static const char *report_of_loop(void (*fill)(struct buf *text, int us))
{
    struct buf *text = new_buf();
    for (int us = 0; us < 100000; us += 5000) {
        run(text, 2, us);
        block(text, 2, us + 100, LOOPING);
    }
    run(text, 2, 100000);
    fill(text, 100000);
    block(text, 2, 300000, LOOPING);
    run(text, 2, 310000);
    return report_of(write_text("perf.txt", text->data));
}

static void sample(struct buf *text, int us, const char *stack)
{
    line(text, 2, us, textf("5000000 cpu-clock:\n%s", stack));
}

static void scans(struct buf *text, int us)
{
    for (int i = 1; i < 40; i++)
        sample(text, us + 5000 * i, SCANNING);
}

static void sleeps(struct buf *text, int us)
{
    block(text, 2, us + 100,
          IN_KERNEL("__x64_sys_fsync") IN_LIBC("fsync") IN_APP("60", "save") MAIN);
    run(text, 2, us + 199000);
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
    line(text, 2, us + 100, "PERF_RECORD_SWITCH OUT");
    run(text, 2, us + 199000);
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
    run(text, 2, 0);
    run(text, 3, 10);
    block(text, 2, 100, LOOPING);
    wake(text, 3, 500, 2, stack);
    run(text, 2, 520);
    block(text, 3, 550, LOOPING);
    block(text, 2, 560, LOOPING);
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
            run(text, pid, us + 100 * pid);
            block(text, pid, us + 100 * pid + 50, us == 9000 && pid > 2 ? waiting : idling);
        }
    }
    run(text, 2, 1000000);
    for (int pid = 3; pid <= 5; pid++) {
        wake(text, 2, 1000000 + 100 * pid, pid,
             IN_KERNEL("complete_signal") IN_APP("70", "commit"));
        run(text, pid, 1000010 + 100 * pid);
        block(text, pid, 1000050 + 100 * pid, idling);
    }
    block(text, 2, 1001000, idling);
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
    run(text, 2, 0);
    run(text, 3, 10);
    for (int us = 100; us < 500000; us += 20000) {
        block(text, 2, us,
              IN_KERNEL("pipe_write") IN_KERNEL("__x64_sys_write") IN_APP("30", "emit") MAIN);
        wake(text, 3, us + 19000, 2, IN_KERNEL("pipe_read") IN_APP("40", "compress") MAIN);
        run(text, 2, us + 19010);
    }
    block(text, 3, 500000, LOOPING);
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
        run(text, 2, us);
        if (call_us > 0) {
            block(text, 2, us + 50, calling);
            run(text, 2, us += call_us);
        }
        block(text, 2, us + 100, IN_LIBC("accept") IN_APP("30", "serve") MAIN);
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

#define ON_CONDITION IN_KERNEL("__x64_sys_futex") IN_LIBC("pthread_cond_wait")

TEST(workers_that_a_listener_wakes_are_idle_and_not_in_a_queue)
{
    const char *popping = ON_CONDITION IN_APP("40", "pop") IN_APP("41", "work") MAIN;
    struct buf *text = new_buf();
    for (int pid = 2; pid <= 5; pid++) {
        run(text, pid, 100 * pid);
        block(text, pid, 100 * pid + 50, pid == 2 ? LOOPING : popping);
    }
    for (int i = 0, us = 400000; i < 3; i++, us += 400000) {
        run(text, 2, us);
        wake(text, 2, us + 10, 3 + i, IN_KERNEL("futex_wake") IN_APP("70", "push") MAIN);
        run(text, 3 + i, us + 20);
        block(text, 2, us + 30, LOOPING);
        block(text, 3 + i, us + 100, popping);
    }
    assert_text(json_query(report_of(write_text("perf.txt", text->data)), ALARMS), "");
    assert_sql("perf.txt", "SELECT DISTINCT role FROM waits WHERE reason = 'condition'", "idle");
}

/* One thread serves requests of 20 ms, which it spends with that stack, and idles between them. */
static const char *first_finding_of_server(const char *waiting, int idle_us)
{
    struct buf *text = new_buf();
    for (int i = 0, us = 0; i < 100; i++, us += 20100 + idle_us) {
        run(text, 2, us);
        block(text, 2, us + 50, textf("%s%s", waiting, IN_APP("31", "serve") MAIN));
        run(text, 2, us + 20050);
        block(text, 2, us + 20100, IN_LIBC("accept") IN_APP("30", "serve") MAIN);
    }
    return json_query(report_of(write_text("perf.txt", text->data)),
                      "SELECT severity, message FROM findings LIMIT 1");
}

TEST(a_wait_that_may_be_a_queue_is_said_to_be_unjudged_unless_a_rule_knows_it)
{
    const char *finding =
        first_finding_of_server(IN_LIBC("usleep") "\t40 retry (/usr/lib/libstore.so)\n", 9000);
    assert_contains(finding, "info,");
    assert_contains(finding, "did not judge");
    assert_text(first_finding_of_server(IN_LIBC("usleep") IN_APP("40", "nap"), 9000), "");
    assert_contains(
        first_finding_of_server(IN_LIBC("usleep") IN_APP("40", "sqlite3InvokeBusyHandler"), 9000),
        "for SQLite's lock");
    assert_contains(first_finding_of_server(IN_LIBC("flock") IN_APP("40", "open_session"), 9000),
                    "for a lock");
}

TEST(threads_that_are_never_idle_may_hide_a_queue)
{
    const char *reading = IN_LIBC("recv") IN_APP("40", "ask");
    assert_contains(first_finding_of_server(reading, 100), "cannot see a queue");
    assert_text(first_finding_of_server(reading, 9000), "");
}

TEST(idle_workers_that_hand_each_other_jobs_are_no_queue)
{
    const char *popping = ON_CONDITION IN_APP("40", "pop") IN_APP("41", "work") MAIN;
    const char *pushing = IN_KERNEL("futex_wake") IN_APP("70", "push") MAIN;
    struct buf *text = new_buf();
    for (int pid = 2; pid <= 5; pid++) {
        run(text, pid, 100 * pid);
        block(text, pid, 100 * pid + 50, pid == 2 ? LOOPING : popping);
    }
    for (int us = 100000; us <= 2000000; us += 100000) {
        run(text, 2, us);
        for (int pid = 2; pid <= 5; pid++) {
            if (pid < 5) {
                wake(text, pid, us + 100 * pid, pid + 1, pushing);
                run(text, pid + 1, us + 100 * pid + 10);
            }
            block(text, pid, us + 100 * pid + 20, pid == 2 ? LOOPING : popping);
        }
    }
    /* The listener has another name than the workers. */
    for (char *name = text->data; (name = strstr(name, "app 2/2"));)
        name[0] = 'A';
    for (char *name = text->data; (name = strstr(name, "app prev_pid=2 "));)
        name[0] = 'A';
    assert_text(json_query(report_of(write_text("perf.txt", text->data)), ALARMS), "");
    assert_sql("perf.txt", "SELECT DISTINCT role_rule FROM waits WHERE role = 'queue'",
               "behaviour: peers end it in turn");
}

#define STRIPPED(address) "\t" address " [unknown] (/bin/app)\n"
#define IN_PYTHON(address) "\t" address " [unknown] (/usr/bin/python3.11)\n"
#define ROLES "SELECT DISTINCT reason, role FROM waits WHERE stack_id IS NOT NULL ORDER BY 1, 2"

/* For two seconds, process 2 waits at one stack for 20 ms and then at the other for 30 ms. */
static const char *alternate(const char *first, const char *second)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 2000000; us += 50000) {
        run(text, 2, us);
        block(text, 2, us + 50, first);
        run(text, 2, us + 20000);
        block(text, 2, us + 20050, second);
    }
    return write_text("perf.txt", text->data);
}

TEST(waits_without_names_are_told_apart_by_their_addresses)
{
    assert_sql(alternate(IN_LIBC("recv") STRIPPED("41") STRIPPED("32") MAIN,
                         IN_LIBC("recv") STRIPPED("31") MAIN),
               ROLES, "network,call\nnetwork,idle");
    assert_sql(alternate(IN_LIBC("recv") IN_PYTHON("41") IN_LIBC("_start"),
                         IN_LIBC("accept") IN_PYTHON("31") IN_LIBC("_start")),
               ROLES, "network,call\nnetwork,idle");
}

TEST(a_programs_wrapper_of_a_condition_is_not_the_place_of_a_wait)
{
    assert_sql(
        alternate(ON_CONDITION IN_APP("40", "my_cond_wait") IN_APP("41", "fetch") MAIN, LOOPING),
        "SELECT symbol FROM stack_roles JOIN frames ON frame_id = site_frame_id ORDER BY 1",
        "fetch\nloop");
}

#define IN_SCRIPT IN_LIBC("recv") IN_APP("40", "run_script") MAIN
#define JOBS(program)                                                                              \
    "libraries: [{name: app, jobs: [{name: script, symbol: run_script, setting: max_children, "    \
    "program: " program "}]}]\n"

/* Two processes run jobs of 20 ms, and wait for work for `idle_us` after each. */
static const char *report_of_workers(const char *config, int idle_us, const char *ending)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 2000000; us += 20100 + idle_us) {
        for (int pid = 2; pid <= 3; pid++) {
            run(text, pid, us);
            block(text, pid, us + 50, IN_SCRIPT);
        }
        for (int pid = 2; idle_us && pid <= 3; pid++) {
            run(text, pid, us + 20000);
            block(text, pid, us + 20050, IN_LIBC("accept") MAIN);
        }
    }
    buf_add_string(text, ending);
    return output_of(T9("analyze", write_text("perf.txt", text->data), "--format", "json",
                        "--config", write_text("t9.yaml", config)));
}

TEST(processes_that_are_always_in_a_librarys_jobs_are_too_few)
{
    const char *report = report_of_workers(JOBS("^app$"), 0, "");
    assert_text(json_query(report, ALARMS), "small_pool");
    assert_contains(json_at(report, "$.findings[0].message"), "its 2 threads were always busy");
    assert_contains(json_at(report, "$.findings[0].advice"), "with max_children");
    assert_text(json_query(report_of_workers(JOBS("^app$"), 1000, ""), ALARMS), "");
    assert_text(json_query(report_of_workers(JOBS("^other$"), 0, ""), ALARMS), "");
}

static const char *backlog_that_empties(int readings_apart)
{
    struct buf *text = new_buf();
    for (int i = 1; i < 20; i++)
        buf_printf(text, "# t9 accept_queue 3 %d00000000 %d /run/my app.sock\n", 10 + i,
                   i % readings_apart ? 7 : 0);
    return text->data;
}

TEST(a_backlog_that_never_empties_is_reported_for_any_server)
{
    const char *report = report_of_workers("{}", 0, backlog_that_empties(100));
    assert_text(json_query(report, ALARMS), "slow_accept");
    assert_contains(json_at(report, "$.findings[0].message"),
                    "For 1.80 s, connections kept waiting for app to accept them at "
                    "/run/my app.sock, about 7 at a time.");
    assert_text(json_query(report_of_workers("{}", 0, backlog_that_empties(5)), ALARMS), "");
    report = report_of_workers(JOBS("app"), 0, backlog_that_empties(100));
    assert_text(json_query(report, ALARMS), "small_pool\nslow_accept");
}

TEST(a_slow_call_is_found_among_wakes_that_found_no_work)
{
    struct buf *text = new_buf();
    for (int i = 0, us = 0; i < 120; i++, us += 1000) {
        run(text, 2, us);
        if (i % 3 == 0) {
            block(text, 2, us + 20, IN_LIBC("recv") IN_PYTHON("41") IN_LIBC("_start"));
            us += i == 60 ? 400000 : 20000;
            run(text, 2, us);
        }
        block(text, 2, us + 30, IN_LIBC("accept") IN_PYTHON("31") IN_LIBC("_start"));
    }
    const char *report = report_of(write_text("perf.txt", text->data));
    assert_text(json_query(report, ALARMS), "slow_call");
    assert_contains(json_at(report, "$.findings[0].message"), "A typical request takes 20.0 ms");
}

/* Processes 2 to 4 take a lock in turn, and each then waits at that stack for 30 ms. */
static const char *alarms_of_turns(const char *locking, const char *state, const char *holding)
{
    struct buf *text = new_buf();
    for (int pid = 3; pid <= 4; pid++) {
        run(text, pid, pid);
        block(text, pid, 10 + pid, locking);
    }
    for (int turn = 0, us = 100; turn < 60; turn++, us += 30200) {
        int pid = 2 + turn % 3;
        run(text, pid, us);
        block_as(text, pid, us + 20, state, holding);
        run(text, pid, us + 30000);
        wake(text, pid, us + 30020, 2 + (turn + 1) % 3, IN_KERNEL("futex_wake") MAIN);
        block(text, pid, us + 30050, locking);
    }
    return json_query(report_of(write_text("perf.txt", text->data)), ALARMS);
}

TEST(workers_that_take_turns_to_read_a_pipe_of_jobs_are_idle)
{
    const char *reading = IN_KERNEL("__x64_sys_read") IN_LIBC("read") IN_APP("41", "next") MAIN;
    const char *locking = IN_LIBC("__lll_lock_wait") IN_APP("40", "next") MAIN;
    assert_text(alarms_of_turns(locking, "S", reading), "");
    assert_text(alarms_of_turns(locking, "D", reading), "contention");
}

TEST(workers_that_wait_on_a_condition_for_their_turn_at_epoll_are_idle)
{
    assert_text(alarms_of_turns(ON_CONDITION IN_APP("40", "next") MAIN, "S", LOOPING), "");
    assert_sql("perf.txt", ROLES, "condition,idle\nselect,idle");
}

/* Process 2 waits at that stack for 200 ms, until process 3 wakes it. Both have an event loop. */
static const char *is_wait_idle(const char *waiting, bool waker_idles)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 100000; us += 2500) {
        run(text, 2 + us / 2500 % 2, us);
        block(text, 2 + us / 2500 % 2, us + 100, LOOPING);
    }
    if (!waker_idles)
        run(text, 3, 99000);
    run(text, 2, 100000);
    block(text, 2, 100100, textf("%s%s", waiting, IN_APP("60", "enter") MAIN));
    if (waker_idles)
        run(text, 3, 298000);
    wake(text, 3, 299000, 2, IN_KERNEL("futex_wake") MAIN);
    run(text, 2, 299010);
    block(text, 3, 299100, LOOPING);
    block(text, 2, 300000, LOOPING);
    run(text, 2, 310000);
    return rows_of(write_text("perf.txt", text->data),
                   "SELECT role IS 'idle' FROM waits WHERE reason != 'select'");
}

TEST(a_bare_futex_is_idle_only_if_its_waker_waited_for_work_meanwhile)
{
    const char *parking = IN_KERNEL("__x64_sys_futex") IN_LIBC("syscall");
    assert_text(is_wait_idle(parking, true), "1");
    assert_text(json_query(report_of("perf.txt"), ALARMS), "");
    assert_text(is_wait_idle(parking, false), "0");
}

TEST(a_lock_whose_holder_came_from_epoll_and_kept_running_is_not_idle)
{
    assert_text(is_wait_idle(IN_LIBC("__lll_lock_wait"), false), "0");
    assert_text(is_wait_idle(IN_LIBC("__lll_lock_wait"), true), "1");
}

TEST(the_threads_of_gos_scheduler_are_no_event_loop_and_hide_its_goroutines)
{
    const char *report = report_of(alternate(
        IN_KERNEL("__x64_sys_epoll_wait") IN_APP("40", "internal/runtime/syscall/linux.Syscall6"),
        IN_KERNEL("__x64_sys_futex") IN_APP("50", "runtime.futex.abi0")));
    assert_text(json_query(report, ALARMS), "");
    assert_findings(report, "message LIKE 'This program uses Go''s scheduler%'", "1");
}

TEST(one_long_job_is_no_small_pool_and_a_hung_listener_is_no_other_program)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 2000000; us += 20000) {
        run(text, 2, us);
        block(text, 2, us + 50, IN_SCRIPT);
    }
    buf_add_string(text, backlog_that_empties(100));
    const char *report = output_of(T9("analyze", write_text("perf.txt", text->data), "--format",
                                      "json", "--config", write_text("t9.yaml", JOBS("app"))));
    assert_text(json_query(report, ALARMS), "slow_accept");
    assert_contains(json_at(report, "$.findings[0].message"), "waiting for the server to accept");
}

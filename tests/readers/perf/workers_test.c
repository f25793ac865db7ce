/* Workers under the Linux scheduler: which of their waits are idle, and when they are too few. */
#include "support/perf_text.h"
#include "support/test.h"

#define ON_CONDITION IN_KERNEL("__x64_sys_futex") IN_LIBC("pthread_cond_wait")

TEST(workers_that_a_listener_wakes_are_idle_and_not_in_a_queue)
{
    const char *popping = ON_CONDITION IN_APP("40", "pop") IN_APP("41", "work") MAIN;
    struct buf *text = new_buf();
    for (int pid = 2; pid <= 5; pid++) {
        perf_run(text, pid, 100 * pid);
        perf_block(text, pid, 100 * pid + 50, pid == 2 ? LOOPING : popping);
    }
    for (int i = 0, us = 400000; i < 3; i++, us += 400000) {
        perf_run(text, 2, us);
        perf_wake(text, 2, us + 10, 3 + i, IN_KERNEL("futex_wake") IN_APP("70", "push") MAIN);
        perf_run(text, 3 + i, us + 20);
        perf_block(text, 2, us + 30, LOOPING);
        perf_block(text, 3 + i, us + 100, popping);
    }
    assert_text(json_query(report_of(write_text("perf.txt", text->data)), ALARMS), "");
    assert_sql("perf.txt", "SELECT DISTINCT role FROM waits WHERE reason = 'condition'", "idle");
}

/* One thread serves requests of 20 ms, which it spends with that stack, and idles between them. */
static const char *first_finding_of_server(const char *waiting, int idle_us)
{
    struct buf *text = new_buf();
    for (int i = 0, us = 0; i < 100; i++, us += 20100 + idle_us) {
        perf_run(text, 2, us);
        perf_block(text, 2, us + 50, textf("%s%s", waiting, IN_APP("31", "serve") MAIN));
        perf_run(text, 2, us + 20050);
        perf_block(text, 2, us + 20100, IN_LIBC("accept") IN_APP("30", "serve") MAIN);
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
        perf_run(text, pid, 100 * pid);
        perf_block(text, pid, 100 * pid + 50, pid == 2 ? LOOPING : popping);
    }
    for (int us = 100000; us <= 2000000; us += 100000) {
        perf_run(text, 2, us);
        for (int pid = 2; pid <= 5; pid++) {
            if (pid < 5) {
                perf_wake(text, pid, us + 100 * pid, pid + 1, pushing);
                perf_run(text, pid + 1, us + 100 * pid + 10);
            }
            perf_block(text, pid, us + 100 * pid + 20, pid == 2 ? LOOPING : popping);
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
#define ROLES "SELECT DISTINCT reason, role FROM waits WHERE stack_id IS NOT NULL ORDER BY 1, 2"

/* For two seconds, process 2 waits at one stack for 20 ms and then at the other for 30 ms. */
static const char *alternate(const char *first, const char *second)
{
    struct buf *text = new_buf();
    for (int us = 0; us < 2000000; us += 50000) {
        perf_run(text, 2, us);
        perf_block(text, 2, us + 50, first);
        perf_run(text, 2, us + 20000);
        perf_block(text, 2, us + 20050, second);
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
            perf_run(text, pid, us);
            perf_block(text, pid, us + 50, IN_SCRIPT);
        }
        for (int pid = 2; idle_us && pid <= 3; pid++) {
            perf_run(text, pid, us + 20000);
            perf_block(text, pid, us + 20050, IN_LIBC("accept") MAIN);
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

/* Processes 2 to 4 take a lock in turn, and each then waits at that stack for 30 ms. */
static const char *alarms_of_turns(const char *locking, const char *state, const char *holding)
{
    struct buf *text = new_buf();
    for (int pid = 3; pid <= 4; pid++) {
        perf_run(text, pid, pid);
        perf_block(text, pid, 10 + pid, locking);
    }
    for (int turn = 0, us = 100; turn < 60; turn++, us += 30200) {
        int pid = 2 + turn % 3;
        perf_run(text, pid, us);
        perf_block_as(text, pid, us + 20, state, holding);
        perf_run(text, pid, us + 30000);
        perf_wake(text, pid, us + 30020, 2 + (turn + 1) % 3, IN_KERNEL("futex_wake") MAIN);
        perf_block(text, pid, us + 30050, locking);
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
        perf_run(text, 2 + us / 2500 % 2, us);
        perf_block(text, 2 + us / 2500 % 2, us + 100, LOOPING);
    }
    if (!waker_idles)
        perf_run(text, 3, 99000);
    perf_run(text, 2, 100000);
    perf_block(text, 2, 100100, textf("%s%s", waiting, IN_APP("60", "enter") MAIN));
    if (waker_idles)
        perf_run(text, 3, 298000);
    perf_wake(text, 3, 299000, 2, IN_KERNEL("futex_wake") MAIN);
    perf_run(text, 2, 299010);
    perf_block(text, 3, 299100, LOOPING);
    perf_block(text, 2, 300000, LOOPING);
    perf_run(text, 2, 310000);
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
        perf_run(text, 2, us);
        perf_block(text, 2, us + 50, IN_SCRIPT);
    }
    buf_add_string(text, backlog_that_empties(100));
    const char *report = output_of(T9("analyze", write_text("perf.txt", text->data), "--format",
                                      "json", "--config", write_text("t9.yaml", JOBS("app"))));
    assert_text(json_query(report, ALARMS), "slow_accept");
    assert_contains(json_at(report, "$.findings[0].message"), "waiting for the server to accept");
}

/* Threads under the Linux scheduler, from the text of `perf script`, and raw recordings. */
#include "support/test.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define POLLS                                                                                      \
    "SELECT task_id, start_ns / 1000 - 1000000, dur_ns / 1000, stop_reason, delay_ns / 1000, "     \
    "waker_task_id FROM polls ORDER BY start_ns"
#define ALARMS "SELECT rule FROM findings WHERE severity != 'info'"

#define FUTEX "\tffffffff81000010 __x64_sys_futex ([kernel.kallsyms])\n"
#define IN_LIBC(name) "\t20 " name " (/lib/libc.so.6)\n"
#define IN_APP(name) "\t30 " name " (/bin/app)\n"
#define LOCKING FUTEX IN_LIBC("__lll_lock_wait") IN_APP("take")
#define UNLOCKING FUTEX IN_LIBC("__lll_lock_wake") IN_APP("give")
#define SLEEPING IN_LIBC("clock_nanosleep") IN_APP("nap")

/* Times are in microseconds, and all threads are of process 1. Each has a CPU of its own. */
static void line(struct buf *text, int tid, int us, const char *event)
{
    buf_printf(text, "app 1/%d [%03d] %d.%06d000: %s\n", tid, tid, 1 + us / 1000000, us % 1000000,
               event);
}

static void run(struct buf *text, int tid, int us)
{
    line(text, tid, us, "PERF_RECORD_SWITCH IN");
}

static void stop(struct buf *text, int tid, int us, const char *state, const char *stack)
{
    line(text, tid, us,
         textf("sched:sched_switch: prev_comm=app prev_pid=%d prev_prio=120 prev_state=%s ==> "
               "next_comm=other next_pid=99 next_prio=120\n%s",
               tid, state, stack));
    line(text, tid, us + 1,
         *state == 'R' ? "PERF_RECORD_SWITCH OUT preempt" : "PERF_RECORD_SWITCH OUT");
}

static void wake(struct buf *text, int tid, int us, int woken, const char *stack)
{
    line(text, tid, us,
         textf("sched:sched_waking: comm=app pid=%d prio=120 target_cpu=000\n%s", woken, stack));
}

static const char *saved(const struct buf *text)
{
    return write_text("perf.txt", text->data);
}

/* Thread 2 waits from 100 to `until_us`, when thread 3 wakes it. */
static struct buf *one_wait(const char *stack, int until_us, const char *waker_stack)
{
    struct buf *text = new_buf();
    run(text, 2, 0);
    run(text, 3, 10);
    stop(text, 2, 100, "S", stack);
    wake(text, 3, until_us, 2, waker_stack);
    run(text, 2, until_us + 20);
    stop(text, 3, until_us + 50, "S", SLEEPING);
    stop(text, 2, until_us + 60, "S", SLEEPING);
    return text;
}

static const char *reason_of(const char *stack, const char *waker_stack)
{
    return rows_of(saved(one_wait(stack, 500, waker_stack)),
                   "SELECT reason FROM waits WHERE task_id = 2 AND cut IS NULL");
}

TEST(time_off_the_cpu_is_blocked_and_then_runnable)
{
    struct buf *text = one_wait(LOCKING, 500, UNLOCKING);
    run(text, 2, 700);
    stop(text, 2, 800, "R+", "");
    run(text, 2, 950);
    line(text, 2, 1000, "PERF_RECORD_EXIT(1:2):(1:1)");
    assert_sql(saved(text), POLLS,
               "2,0,100,blocked,,\n3,10,540,blocked,,\n2,520,40,blocked,20,3\n"
               "2,700,100,preempted,,\n2,950,50,finished,150,");
    assert_sql("perf.txt",
               "SELECT off_cpu_ns / 1000, preempted, weight FROM samples WHERE source = 'sched'",
               "400,0,1\n450,0,1\n140,0,1\n150,1,1");
    assert_contains(
        output_of(T9("export", "perf.txt", "--source", "blocked", "--format", "folded")),
        "take;__lll_lock_wait;__x64_sys_futex 400000\n");
}

TEST(the_whole_machine_needs_no_records_in_either_style)
{
    write_text(
        "perf.txt",
        "swapper 0/0 [000] 1.000000: sched:sched_switch: swapper/0:0 [120] R ==> a:b:7 [120]\n"
        "a:b 7/7 [000] 1.000100: sched:sched_switch: a:b:7 [120] D ==> swapper/0:0 [120]\n"
        "swapper 0/0 [000] 1.000300: sched:sched_wakeup: a:b:7 [120] success=1 CPU:000\n"
        "swapper 0/0 [000] 1.000340: sched:sched_switch: prev_comm=swapper/0 prev_pid=0 "
        "prev_prio=120 prev_state=R ==> next_comm=a:b next_pid=7 next_prio=120\n"
        ":-1 -1/-1 [000] 1.000400: sched:sched_switch: a:b:7 [120] X ==> swapper/0:0 [120]\n");
    assert_sql("perf.txt",
               "SELECT name, dur_ns, stop_reason, delay_ns FROM polls JOIN tasks USING (task_id)",
               "a:b,100000,uninterruptible,\na:b,60000,finished,40000");
}

TEST(a_run_does_not_end_because_the_cpu_that_its_thread_left_is_taken)
{
    write_text("perf.txt", "app 1/1 [002] 1.000000: PERF_RECORD_SWITCH IN\n"
                           "app 1/2 [009] 1.000010: PERF_RECORD_SWITCH IN\n"
                           "app 1/1 [002] 1.000020: PERF_RECORD_SWITCH OUT\n"
                           "app 1/2 [009] 1.000030: PERF_RECORD_SWITCH OUT\n"
                           "app 1/1 [002] 1.000040: PERF_RECORD_SWITCH IN\n"
                           "app 1/2 [005] 1.000050: PERF_RECORD_SWITCH IN\n"
                           "app 1/3 [009] 1.000060: PERF_RECORD_SWITCH IN\n"
                           "app 1/2 [005] 1.009050: PERF_RECORD_SWITCH OUT\n");
    assert_sql("perf.txt", "SELECT dur_ns / 1000 FROM polls WHERE task_id = 2 ORDER BY start_ns",
               "20\n9000");
}

TEST(switches_away_alone_are_a_profile)
{
    write_text("perf.txt", "a 7/7 [000] 1.000100: sched:sched_switch: a:7 [120] S ==> b:9 [120]\n"
                           "a 7/7 [000] 1.000900: sched:sched_switch: a:7 [120] S ==> b:9 [120]\n");
    assert_sql("perf.txt", "SELECT count(*), (SELECT count(*) FROM samples) FROM polls", "0,2");
}

TEST(a_container_has_ids_of_its_own)
{
    write_text("perf.txt",
               "a 1/1 [000] 1.000000: PERF_RECORD_SWITCH IN\n"
               "a 1/1 [000] 1.000100: sched:sched_switch: a:501 [120] S ==> a:502 [120]\n"
               "a 1/2 [000] 1.000200: sched:sched_waking: a:501 [120] CPU:000\n"
               "a 1/2 [000] 1.000300: sched:sched_switch: a:502 [120] S ==> a:501 [120]\n"
               "a 1/1 [000] 1.000400: sched:sched_switch: a:501 [120] S ==> b:2 [120]\n");
    assert_sql("perf.txt", POLLS,
               "1,0,100,blocked,,\n2,100,200,blocked,,\n1,300,100,blocked,100,2");
}

TEST(an_interrupt_wakes_for_no_thread)
{
    saved(one_wait(SLEEPING, 500,
                   "\tffffffff81000020 hrtimer_wakeup ([kernel.kallsyms])\n" IN_APP("busy")));
    assert_sql("perf.txt", "SELECT waker_task_id, woken_by FROM waits WHERE cut IS NULL",
               ",driver");
}

TEST(nothing_is_measured_across_lost_events)
{
    struct buf *text = one_wait(LOCKING, 500, UNLOCKING);
    line(text, 2, 5000, "PERF_RECORD_LOST lost 9");
    run(text, 2, 9000);
    stop(text, 2, 9100, "S", "");
    assert_sql(saved(text), "SELECT max(dur_ns) <= 1e6 FROM waits WHERE task_id = 2", "1");
}

TEST(a_stack_says_what_a_thread_waits_for)
{
    static const char *const cases[][2] = {
        {LOCKING, "lock"},
        {FUTEX IN_LIBC("__futex_abstimed_wait_common") IN_LIBC("pthread_rwlock_wrlock"), "lock"},
        {FUTEX IN_LIBC("pthread_cond_wait@@GLIBC_2.3.2"), "condition"},
        {FUTEX IN_APP("__futex_abstimed_wait_common") IN_APP("__pthread_clockjoin_ex"), "join"},
        {SLEEPING, "timer"},
        {IN_LIBC("epoll_wait"), "select"},
        {"\tffffffff81000030 __x64_sys_fsync ([kernel.kallsyms])\n", "syscall"},
        {FUTEX IN_LIBC("syscall") IN_APP("std::sys::sync::mutex::futex::Mutex::lock_contended"),
         "lock"},
        {FUTEX IN_LIBC("syscall") IN_APP("std::sys::sync::condvar::futex::Condvar::wait"),
         "condition"},
        {FUTEX IN_LIBC("pthread_cond_wait") "\t40 ObjectMonitor::enter (/jdk/libjvm.so)\n", "lock"},
        {FUTEX, "other"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_text(reason_of(cases[i][0], FUTEX), cases[i][1]);
    assert_text(reason_of(FUTEX, UNLOCKING), "lock");
}

TEST(lock_metrics_need_stacks_that_show_locks)
{
    assert_metric(report_of(saved(one_wait(LOCKING, 500, UNLOCKING))), "waits.lock_max_ns",
                  "400000");
    assert_metric(report_of(saved(one_wait(SLEEPING, 500, ""))), "waits.lock_max_ns", "0");
    assert_metric(report_of(saved(one_wait(FUTEX, 500, FUTEX))), "waits.lock_max_ns", "null");
}

TEST(waiting_for_work_and_long_runs_are_no_findings)
{
    saved(one_wait(FUTEX IN_LIBC("pthread_cond_wait") IN_APP("idle"), 3000000, FUTEX));
    assert_text(json_query(report_of("perf.txt"), ALARMS), "");
}

TEST(a_holder_that_is_time_sliced_kept_running)
{
    struct buf *text = new_buf();
    run(text, 2, 0);
    run(text, 3, 10);
    stop(text, 2, 100, "S", LOCKING);
    for (int us = 2000; us < 200000; us += 5000) {
        stop(text, 3, us, "R", "");
        run(text, 3, us + 2000);
    }
    wake(text, 3, 201000, 2, UNLOCKING);
    run(text, 2, 201020);
    assert_findings(report_of(saved(text)), "message LIKE '%kept running%'", "1");
    assert_contains(output_of(analyze("perf.txt")), "held at give");
}

TEST(a_lock_wait_that_only_a_kill_ends_is_a_hang)
{
    struct buf *text =
        one_wait(LOCKING, 900000, "\tffffffff81000020 zap_other_threads ([kernel.kallsyms])\n");
    run(text, 2, 900100);
    line(text, 2, 900200, "PERF_RECORD_EXIT(1:2):(1:1)");
    assert_text(json_query(report_of(saved(text)), ALARMS), "hang");
}

TEST(a_holder_is_placed_by_what_it_ran_during_the_wait)
{
    struct buf *text = new_buf();
    run(text, 2, 0);
    run(text, 3, 10);
    for (int us = 1000; us < 500000; us += 10000) {
        if (us == 301000)
            stop(text, 2, us - 500, "S", LOCKING);
        line(text, 3, us,
             us < 300000 ? "10000000 cpu-clock:\n\t40 prepare (/bin/app)\n"
                         : "10000000 cpu-clock:\n\t50 rehash (/bin/app)\n");
    }
    wake(text, 3, 500000, 2, UNLOCKING);
    run(text, 2, 500020);
    stop(text, 3, 500050, "S", SLEEPING);
    assert_contains(output_of(analyze(saved(text))), "held at rehash");
}

/* Threads 2 and 3 take turns to hold a lock for 50 ms, in which they block with that stack. */
static const char *alarms_of_turns(const char *holding, bool has_junk_caller)
{
    struct buf *text = new_buf();
    run(text, 2, 0);
    run(text, 3, 10);
    for (int turn = 0; turn < 10; turn++) {
        int holder = 2 + turn % 2, waiter = 3 - turn % 2, us = 100 + 50000 * turn;
        const char *junk =
            textf(FUTEX IN_LIBC("__lll_lock_wait") "\t%x [unknown] ([unknown])\n", 0x700 + turn);
        stop(text, waiter, us, "S", has_junk_caller ? junk : LOCKING);
        stop(text, holder, us + 10, "S", holding);
        run(text, holder, us + 49900);
        wake(text, holder, us + 49920, waiter, UNLOCKING);
        run(text, waiter, us + 49940);
    }
    return json_query(report_of(saved(text)), ALARMS);
}

TEST(a_lock_that_is_held_to_wait_for_work_is_idleness)
{
    assert_text(alarms_of_turns(SLEEPING, false), "contention");
    assert_text(
        alarms_of_turns(
            "\tffffffff81000030 __x64_sys_epoll_wait ([kernel.kallsyms])\n" IN_APP("lead"), false),
        "");
}

TEST(junk_in_place_of_a_caller_does_not_split_one_lock_into_many)
{
    assert_text(alarms_of_turns(SLEEPING, true), "contention");
}

TEST(a_pool_that_has_no_work_is_not_hung_unless_it_is_at_two_locks)
{
    struct buf *text = new_buf();
    for (int tid = 2; tid <= 4; tid++)
        run(text, tid, tid);
    stop(text, 2, 100, "S",
         FUTEX "\t32 std::sync::mpmc::list::Channel<T>::recv (/bin/app)\n"
               "\t31 take (/bin/app)\n");
    for (int tid = 3; tid <= 4; tid++)
        stop(text, tid, 100 * tid, "S", LOCKING);
    run(text, 6, 900000);
    assert_text(json_query(report_of(saved(text)), ALARMS), "");
    run(text, 5, 900010);
    stop(text, 5, 900020, "S", FUTEX IN_LIBC("__lll_lock_wait") "\t43 audit (/bin/app)\n");
    run(text, 7, 1900000);
    assert_text(json_query(report_of(saved(text)), ALARMS), "hang");
}

TEST(a_hang_names_every_line_at_which_threads_stopped)
{
    struct buf *text = new_buf();
    for (int tid = 2; tid <= 5; tid++)
        run(text, tid, tid);
    for (int tid = 2; tid <= 5; tid++)
        stop(text, tid, 100 * tid, "S",
             textf(FUTEX IN_LIBC("__lll_lock_wait") "\t%d0 %s (/bin/app)\n", 2 + MIN(tid, 4),
                   tid == 2   ? "transfer"
                   : tid == 3 ? "audit"
                              : "balance"));
    run(text, 6, 900000);
    const char *report = report_of(saved(text));
    assert_text(json_query(report, ALARMS), "hang");
    assert_contains(json_at(report, "$.findings[0].also"), "transfer");
    assert_contains(json_at(report, "$.findings[0].also"), "audit");
    assert_metric(report, "waits.hangs", "1");
}

TEST(the_sample_names_the_holder)
{
    const char *ferry = sample_recording("perf/ferry.txt.gz");
    assert_text(json_query(report_of(ferry), ALARMS), "holder");
    const char *report = output_of(analyze(ferry));
    assert_contains(report, "Waiting\n    lost  waits  ");
    assert_contains(report, "Where: sell_ticket < clerk");
    assert_contains(report, "held at update_fares < purser");
    assert_sql(ferry,
               "SELECT DISTINCT reason FROM waits JOIN tasks USING (task_id) "
               "WHERE name = 'deckhand' AND dur_ns > 1e8",
               "condition");
}

#define SCHEDULER                                                                                  \
    "\tffffffff81000001 __schedule ([kernel.kallsyms])\n"                                          \
    "\tffffffff81000002 schedule ([kernel.kallsyms])\n"
#define WRITING                                                                                    \
    SCHEDULER "\tffffffff81000003 anon_pipe_write ([kernel.kallsyms])\n" IN_LIBC("write")          \
        IN_LIBC("fwrite")
#define IN_JVM(name) "\t40 " name " (/usr/lib/jvm/libjvm.so)\n"
#define SLEEPING_IN_LIBRARY(path) IN_LIBC("usleep") "\t60 rest (" path ")\n"
#define IN_JIT(name) "\t50 " name " (/tmp/perf-1.map)\n"

static const char *site_of(const char *stack)
{
    return rows_of(saved(one_wait(stack, 500, UNLOCKING)),
                   "SELECT site_chain FROM site_chains JOIN waits USING (stack_id) "
                   "WHERE task_id = 2 AND cut IS NULL");
}

TEST(the_site_of_a_wait_is_never_the_scheduler)
{
    assert_text(site_of(WRITING IN_APP("[unknown]") IN_LIBC("__libc_start_main")),
                "fwrite < app+0x30");
    assert_text(site_of(WRITING IN_JVM("os::write") IN_JVM("JVM_Write") IN_LIBC("start_thread")),
                "os::write < JVM_Write");
    assert_text(site_of(WRITING IN_LIBC("start_thread")), "write");
    assert_text(site_of(SCHEDULER "\tffffffff81000003 anon_pipe_write ([kernel.kallsyms])\n"),
                "anon_pipe_write");
}

TEST(idle_threads_and_the_schedulers_events_stay_out_of_the_tables)
{
    struct buf *text = one_wait(LOCKING, 500, UNLOCKING);
    run(text, 4, 600);
    stop(text, 4, 700, "S", IN_LIBC("epoll_wait") IN_APP("serve"));
    run(text, 4, 90700);
    const char *report = report_of(saved(text));
    assert_text(json_at(report, "$.analyzers.blocking.tables.off_cpu[0].site"), "nap");
    assert_lacks(json_at(report, "$.analyzers.blocking"), "epoll_wait");
    assert_text(json_at(report, "$.analyzers.hotspots.tables.other_events"), "[]");
    assert_contains(output_of(T9("analyze", "perf.txt")), "idle for 90.0 ms");
    assert_contains(json_at(report_of("perf.txt --verbose"), "$.analyzers.blocking"), "epoll_wait");
}

TEST(a_process_that_starts_no_thread_needs_no_other_recording)
{
    const char *const query = "SELECT count(*) FROM not_recorded WHERE feature = 'tasks'";
    const char *waits = one_wait(LOCKING, 500, UNLOCKING)->data;
    assert_sql(write_text("perf.txt", waits), query, "1");
    write_text("perf.txt",
               textf("app 0/0 [000] 0.000000000: PERF_RECORD_COMM: app:1/2\n%s", waits));
    assert_sql("perf.txt", query, "0");
}

static const char *advice_on(const char *stack)
{
    struct buf *text = new_buf();
    for (int i = 0; i < 6; i++) {
        run(text, 2, i * 1000);
        run(text, 3, i * 1000 + 10);
        stop(text, 2, i * 1000 + 100, "S", stack);
        wake(text, 3, i * 1000 + 200, 2, stack);
        stop(text, 3, i * 1000 + 300, "R", stack);
    }
    run(text, 2, 6000);
    return json_at(report_of(textf("%s --only setup", saved(text))), "$.findings");
}

TEST(advice_on_recording_is_what_can_still_be_done)
{
    assert_contains(advice_on(SLEEPING_IN_LIBRARY("/srv/libshop.so")), "Build with -g");
    assert_text(advice_on(SLEEPING_IN_LIBRARY("/usr/lib/libuv.so.1")), "[]");
    assert_text(advice_on(SLEEPING_IN_LIBRARY("/usr/bin/node")), "[]");
    const char *of_java = advice_on(IN_LIBC("usleep") IN_JVM("JVM_Sleep") IN_JIT("[unknown]"));
    assert_contains(of_java, "Compiler.perfmap");
    assert_lacks(of_java, "with -g");
    assert_contains(advice_on(FUTEX IN_LIBC("syscall") IN_APP("a")), "--call-graph dwarf");
    const char *of_whole =
        advice_on(FUTEX IN_LIBC("syscall") IN_APP("a") IN_APP("b") IN_APP("c") IN_APP("main"));
    assert_contains(of_whole, "does not know");
    assert_lacks(of_whole, "dwarf");
}

TEST(words_that_are_no_addresses_are_not_missing_symbols)
{
    struct buf *stack = new_buf();
    buf_add_string(stack, SLEEPING);
    for (int i = 1; i <= 40; i++)
        buf_printf(stack, "\t%x [unknown] ([unknown])\n", i);
    assert_text(advice_on(stack->data), "[]");
}

/* Makes a shell script the only perf on the PATH. */
static void install_perf(const char *body)
{
    chmod(write_text("bin/perf", textf("#!/bin/sh\n%s\n", body)), 0755);
    setenv("PATH", "bin", 1);
}

#define PRINT_SAMPLE "echo 'app 7/7 1.000000: 5 cycles:  401136 copy (/bin/app)'"

TEST(a_raw_recording_is_read_through_perf)
{
    write_text("run/a $b.data", "PERFILE2h");
    install_perf("for last; do :; done; [ \"$last\" = '--input=run/a $b.data' ] && " PRINT_SAMPLE);
    assert_sql("run", "SELECT weight, path FROM samples, inputs", "5,run/a $b.data");
}

TEST(a_directory_of_record_threads_is_one_recording)
{
    uint8_t header[104] = {'P', 'E', 'R', 'F', 'I', 'L', 'E', '2', sizeof header, [75] = 1};
    write_bytes("run/perf.data/data", header, sizeof header);
    write_text("run/perf.data/data.0", "events");
    write_text("run/perf.data/data.1", "");
    install_perf("for last; do :; done; [ $last = --input=run/perf.data/. ] && " PRINT_SAMPLE);
    assert_sql("run", "SELECT weight, (SELECT count(*) FROM problems) FROM samples", "5,0");
    assert_refused(analyze(write_bytes("copy", header, sizeof header)), STATUS_IO,
                   "give t9 that directory");
}

TEST(the_recording_of_another_user_is_read)
{
    if (chown(write_text("perf.data", "PERFILE2h"), geteuid() + 1, (gid_t)-1) != 0)
        skip_because("only root can give a file away");
    install_perf("for last; do :; done; [ $last = --force ] && " PRINT_SAMPLE);
    assert_sql("perf.data", "SELECT weight FROM samples", "5");
}

TEST(a_perf_that_is_missing_or_fails_is_reported)
{
    write_text("perf.data", "PERFILE2h");
    setenv("PATH", "bin", 1);
    assert_refused(analyze("perf.data"), STATUS_IO, "install linux-perf");
    install_perf("echo 'incompatible file format' >&2; exit 1");
    assert_refused(analyze("perf.data"), STATUS_IO,
                   "perf.data: perf script failed: incompatible file format");
    install_perf(PRINT_SAMPLE "; exit 1");
    assert_sql("perf.data", "SELECT kind, (SELECT count(*) FROM samples) FROM problems",
               "truncated,1");
    assert_refused(run_t9("perf.data", ARGS("analyze", "-"), ""), STATUS_IO, "plain file");
}

TEST(processes_of_one_recording_share_its_time_and_its_cpus)
{
    write_text("perf.txt", "app 1/1 [003] 1.000000000: PERF_RECORD_SWITCH IN\n"
                           "app 1/1 [003] 1.010000000: PERF_RECORD_SWITCH OUT\n"
                           "db 2/2 [003] 1.010000000: PERF_RECORD_SWITCH IN\n"
                           "db 2/2 [003] 1.020000000: PERF_RECORD_SWITCH OUT\n"
                           "app 1/1 [003] 1.020000000: PERF_RECORD_SWITCH IN\n"
                           "app 1/1 [003] 1.030000000: PERF_RECORD_SWITCH OUT\n");
    const char *report = report_of("perf.txt");
    assert_text(json_at(report, "$.metrics.\"summary.duration_ns\""), "30000000");
    assert_text(json_at(report, "$.analyzers.utilization.tables.workers[0].worker_id"), "3");
    assert_text(json_at(report, "$.analyzers.utilization.tables.workers[1].worker_id"), "3");
}

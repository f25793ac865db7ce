/* Threads that wait for a CPU, and pools that are too small, from the text of `perf script`. */
#include "support/test.h"

#define ALARMS "SELECT rule FROM findings WHERE severity != 'info'"

#define FUTEX "\tffffffff81000010 __x64_sys_futex ([kernel.kallsyms])\n"
#define IN_LIBC(name) "\t20 " name " (/lib/libc.so.6)\n"
#define IN_APP(name) "\t30 " name " (/bin/app)\n"
#define LOCKING FUTEX IN_LIBC("__lll_lock_wait") IN_APP("take")
#define AWAITING_JOB FUTEX IN_LIBC("pthread_cond_wait") IN_APP("next_job") IN_APP("work")
#define STARTING FUTEX IN_LIBC("pthread_cond_wait") IN_APP("handshake")
#define QUERYING                                                                                   \
    "\tffffffff81000050 tcp_recvmsg ([kernel.kallsyms])\n" IN_LIBC("recv") IN_APP("query")         \
        IN_APP("work")
#define CALLING IN_LIBC("clock_nanosleep") IN_APP("call_backend") IN_APP("work")
#define TICKING IN_LIBC("clock_nanosleep") IN_APP("tick")

#define OTHER "next_comm=other next_pid=99"
#define IDLE "next_comm=swapper/0 next_pid=0"

/* Times are in milliseconds. Threads 2 to 9 have a CPU each, and the others share CPU 0. */
static void line(struct buf *text, int tid, double ms, const char *event)
{
    buf_printf(text, "app 1/%d [%03d] %.9f: %s\n", tid, tid < 10 ? tid : 0, 1 + ms / 1000, event);
}

static void run(struct buf *text, int tid, double from_ms, double to_ms, const char *state,
                const char *next, const char *stack)
{
    line(text, tid, from_ms, "PERF_RECORD_SWITCH IN");
    line(text, tid, to_ms,
         textf("sched:sched_switch: prev_comm=app prev_pid=%d prev_prio=120 prev_state=%s ==> %s "
               "next_prio=120\n%s",
               tid, state, next, stack));
}

static void wake(struct buf *text, int tid, double ms, int woken)
{
    line(text, tid, ms,
         textf("sched:sched_waking: comm=app pid=%d prio=120 target_cpu=000\n" FUTEX, woken));
}

static const char *alarms_of(const struct buf *text)
{
    return json_query(report_of(write_text("perf.txt", text->data)), ALARMS);
}

/* For a second, the thread runs for `ran_ms` of each period, and is ready for the rest. */
static struct buf *take_turns(struct buf *text, int tid, int from_ms, int period_ms, double ran_ms,
                              const char *next)
{
    for (int ms = from_ms; ms <= from_ms + 1000; ms += period_ms)
        run(text, tid, ms, ms + ran_ms, "R+", next, "");
    return text;
}

TEST(a_ready_thread_that_leaves_its_cpu_idle_is_throttled)
{
    assert_text(alarms_of(take_turns(new_buf(), 2, 0, 100, 85, IDLE)), "throttled");
    assert_findings(report_of("perf.txt"), "message LIKE '%10 times%for 150 ms in all%'", "1");
    assert_sql("perf.txt", "SELECT DISTINCT stop_reason FROM polls", "throttled");
    assert_text(alarms_of(take_turns(new_buf(), 2, 0, 100, 85, OTHER)), "");
}

static const char *alarms_of_task_work(const char *caller)
{
    struct buf *text = new_buf();
    const char *stack = textf("\tffffffff81000020 __cond_resched ([kernel.kallsyms])\n"
                              "\tffffffff81000030 task_work_run ([kernel.kallsyms])\n"
                              "\tffffffff81000040 exit_to_user_mode_loop ([kernel.kallsyms])\n%s",
                              caller);
    for (int ms = 0; ms <= 1000; ms += 100)
        run(text, 2, ms, ms + 20, "R+", OTHER, stack);
    return alarms_of(text);
}

TEST(on_a_busy_host_the_stack_shows_a_quota)
{
    assert_text(alarms_of_task_work(IN_APP("work")), "throttled");
    assert_text(alarms_of_task_work(IN_LIBC("__close")), "scheduling_delay");
}

TEST(short_waits_for_a_cpu_count_by_their_total)
{
    assert_text(alarms_of(take_turns(new_buf(), 2, 0, 10, 2, OTHER)), "scheduling_delay");
    assert_findings(report_of("perf.txt"), "message LIKE '%800 ms in all, in 100 waits%'", "1");
    assert_text(alarms_of(take_turns(new_buf(), 2, 0, 4, 2, OTHER)), "");
}

TEST(a_busier_host_does_not_make_a_run_worse)
{
    write_text("before.txt", take_turns(new_buf(), 2, 0, 10, 9, OTHER)->data);
    write_text("after.txt", take_turns(new_buf(), 2, 0, 10, 2, OTHER)->data);
    const char *output = output_of(T9("diff", "before.txt", "after.txt"));
    assert_contains(output, "scheduling_delay");
    assert_lacks(output, "finding is new");
}

TEST(threads_that_fill_their_cpu_are_too_many)
{
    struct buf *text = new_buf();
    for (int i = 0; i < 4; i++)
        take_turns(text, 10 + i, 4 * i, 16, 3.99, OTHER);
    assert_text(alarms_of(text), "scheduling_delay");
    assert_findings(report_of("perf.txt"), "message LIKE '%kept 1 CPU busy%'", "1");
}

TEST(threads_that_wake_together_may_queue_behind_each_other)
{
    struct buf *text = new_buf();
    for (int ms = 0; ms < 1000; ms += 100) {
        run(text, 2, ms, ms + 0.5, "S", IDLE, TICKING);
        for (int i = 0; i < 20; i++) {
            wake(text, 2, ms + 0.1, 10 + i);
            run(text, 10 + i, ms + 0.2 + i, ms + 1.19 + i, "S", OTHER, AWAITING_JOB);
        }
    }
    assert_text(alarms_of(text), "");
}

TEST(a_lock_whose_holder_waits_for_a_cpu_is_an_effect)
{
    struct buf *text = take_turns(new_buf(), 3, 0, 10, 2, OTHER);
    run(text, 2, 0, 1, "S", OTHER, LOCKING);
    wake(text, 3, 1001, 2);
    run(text, 2, 1001.1, 1002, "S", OTHER, TICKING);
    assert_text(alarms_of(text), "scheduling_delay");
    const char *report = report_of("perf.txt");
    assert_contains(json_at(report, "$.findings[0].also[0].message"), "waited for a CPU");
}

struct pool {
    int woken; /* how many of threads 3 and 4 first wait for thread 2, which wakes them at once */
    int feeds_ms;                        /* how often thread 2 runs afterwards */
    double works_ms;                     /* how much of each job of 20 ms is on the CPU */
    bool idles;                          /* whether thread 3 waits for a job every 400 ms */
    const char *first_stack, *job_stack; /* if they are not the usual ones */
};

static const char *alarms_of_pool(struct pool pool)
{
    struct buf *text = new_buf();
    const char *job = pool.job_stack ? pool.job_stack : CALLING;
    for (int ms = 10; ms < 1500; ms += pool.feeds_ms)
        run(text, 2, ms, ms + 0.5, "S", IDLE, TICKING);
    for (int tid = 3; tid <= 4; tid++) {
        if (tid - 3 < pool.woken) {
            run(text, tid, 0, 1, "S", IDLE, pool.first_stack ? pool.first_stack : AWAITING_JOB);
            wake(text, 2, 10 + tid / 100.0, tid);
        }
        for (int ms = 11; ms < 1500; ms += 20) {
            bool idles = pool.idles && tid == 3 && ms % 400 == 391;
            run(text, tid, ms, ms + pool.works_ms, "S", IDLE, idles ? AWAITING_JOB : job);
        }
    }
    return alarms_of(text);
}

LONG_TEST(a_pool_that_never_idles_and_mostly_waits_is_too_small)
{
    assert_text(alarms_of_pool((struct pool){1, 10, 1}), "small_pool");
    assert_findings(report_of("perf.txt"), "message LIKE 'A pool of 2 threads%about 19.0 ms%'",
                    "1");
    assert_contains(output_of(analyze("perf.txt")), "Where: call_backend");
    assert_text(alarms_of_pool((struct pool){1, 10, 1, .job_stack = QUERYING}), "small_pool");
}

TEST(a_pool_that_computes_or_idles_is_large_enough)
{
    assert_text(alarms_of_pool((struct pool){1, 10, 8}), "");
    assert_text(alarms_of_pool((struct pool){1, 10, 1, .idles = true}), "");
}

LONG_TEST(threads_that_sleep_in_a_loop_are_no_pool)
{
    assert_text(alarms_of_pool((struct pool){0, 10, 1}), "");
    assert_text(alarms_of_pool((struct pool){2, 10, 1}), "");
    assert_text(alarms_of_pool((struct pool){1, 500, 1}), "");
    assert_text(alarms_of_pool((struct pool){1, 10, 1, .first_stack = STARTING}), "");
}

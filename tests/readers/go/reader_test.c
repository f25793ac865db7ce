/* Go execution traces: their order, goroutines, annotations, the collector, and findings. */
#include "support/go_trace.h"

#define MS_OF(column) "CAST(round(" column " / 1e6) AS INT)"
#define RUNS "SELECT task_id, " MS_OF("start_ns") ", " MS_OF("dur_ns") ", stop_reason FROM polls"
#define WAITS                                                                                      \
    "SELECT task_id, " MS_OF(                                                                      \
        "dur_ns") ", reason, ifnull(waker_task_id, 'none') FROM waits WHERE cut IS NULL"

/* Goroutine 1 is running on P 0. */
static struct go_trace begin(int version)
{
    struct go_trace t = new_go_trace(version);
    go_running(&t, 0, 0, 1);
    return t;
}

static void block(struct go_trace *t, int millis, const char *reason, const char *function)
{
    go_event(t, millis, GO_BLOCK, go_string(t, reason), go_stack(t, function, "main.serve"));
}

TEST(other_versions_are_refused_by_name)
{
    const int versions[] = {5, 21, 27};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct go_trace t = new_go_trace(versions[i]);
        assert_refused(T9("analyze", save_go_trace(&t)), 3,
                       textf("format of Go 1.%d", versions[i]));
    }
}

TEST(a_goroutine_has_its_statement_its_entry_and_its_runs_in_every_version)
{
    const int versions[] = {22, 23, 25, 26};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct go_trace t = begin(versions[i]);
        go_event(&t, 1, GO_CREATE, 2, go_stack(&t, "main.work"),
                 go_stack(&t, "sync.(*WaitGroup).Go", "main.main"));
        go_event(&t, 2, GO_STOP, go_string(&t, "preempted"), 0);
        go_event(&t, 3, GO_START, 2, 1);
        go_end_generation(&t);
        go_running(&t, 5, 0, 2);
        go_event(&t, 7, GO_DESTROY);
        assert_sql(save_go_trace(&t), RUNS, "1,0,2,preempted\n2,3,4,finished");
        assert_sql("trace", "SELECT name, spawn_loc, spawn_worker_id FROM tasks WHERE end_ns",
                   "main.work,main.go:2,0");
        assert_sql("trace", "SELECT count(*) FROM input_problems", "0");
    }
}

TEST(sequence_numbers_outrank_a_clock_that_is_behind)
{
    struct go_trace t = begin(26);
    block(&t, 10, "sync", "sync.(*Mutex).Lock");
    go_event(&t, 11, GO_START, 1, 2); /* before its wake, by the clock */
    go_event(&t, 30, GO_DESTROY);
    go_running(&t, 0, 1, 2);
    go_event(&t, 20, GO_UNBLOCK, 1, 1, go_stack(&t, "sync.(*Mutex).Unlock"));
    assert_sql(save_go_trace(&t), WAITS, "1,10,lock,2");
    assert_sql("trace",
               "SELECT symbol FROM waits JOIN stack_frames s ON s.stack_id = waker_stack_id "
               "JOIN frames USING (frame_id)",
               "sync.(*Mutex).Unlock");
}

TEST(stacks_refine_reasons_and_timers_and_the_poller_are_no_wakers)
{
    const char *const cases[][4] = {
        {"sync", "sync.(*WaitGroup).Wait", "sync.(*WaitGroup).Done", "join,2"},
        {"select", "runtime.selectgo", "runtime.chansend1", "select,2"},
        {"select", "database/sql.(*DB).conn", "runtime.chansend1", "semaphore,2"},
        {"chan receive", "runtime.chanrecv1", "time.sendTime", "channel,none"},
        {"sleep", "time.Sleep", "main.other", "timer,none"},
        {"network", "internal/poll.(*FD).Read", "runtime.gcStart", "network,none"},
        {"network", "internal/poll.(*FD).Read", "internal/poll.(*FD).Close", "network,2"},
        {"preempted", "main.compute", "runtime.gcBgMarkWorker", "gc,2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct go_trace t = begin(26);
        block(&t, 1, cases[i][0], cases[i][1]);
        go_event(&t, 6, GO_START, 1, 2);
        go_running(&t, 0, 1, 2);
        go_event(&t, 5, GO_UNBLOCK, 1, 1, go_stack(&t, cases[i][2]));
        assert_sql(save_go_trace(&t), WAITS, textf("1,4,%s", cases[i][3]));
    }
}

TEST(a_system_call_is_a_wait_unless_it_is_brief_and_keeps_its_p)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_SYSCALL, 1, 0);
    go_event(&t, 1, GO_SYSCALL_END);
    go_event(&t, 2, GO_SYSCALL, 2, 0);
    go_event(&t, 5, GO_SYSCALL_END);
    go_event(&t, 6, GO_SYSCALL, 3, 0);
    go_event(&t, 26, GO_SYSCALL_END_BLOCKED);
    go_event(&t, 27, GO_PROC_START, 0, 5);
    go_event(&t, 27, GO_START, 1, 1);
    go_event(&t, 28, GO_DESTROY);
    go_thread(&t, 9);
    go_event(&t, 16, GO_PROC_STEAL, 0, 4, 0);
    assert_sql(save_go_trace(&t), RUNS, "1,0,2,syscall\n1,5,1,syscall\n1,27,1,finished");
    assert_sql("trace", WAITS, "1,3,syscall,none\n1,20,syscall,none");
    assert_sql("trace", "SELECT " MS_OF("dur_ns") " FROM parks", "11");
}

TEST(a_coroutine_is_not_ready_until_it_is_switched_to)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_CREATE_BLOCKED, 2, 0, 0);
    go_event(&t, 50, GO_SWITCH, 2, 1);
    go_event(&t, 53, GO_SWITCH, 1, 1);
    assert_sql(save_go_trace(&t), WAITS, "1,3,other,2");
    assert_sql("trace", "SELECT " MS_OF("max(delay_ns)") " FROM polls", "0");
}

TEST(a_p_exists_only_while_gomaxprocs_covers_it)
{
    struct go_trace t = begin(26);
    go_event(&t, 0, GO_PROCS, 1, 0);
    go_event(&t, 10, GO_PROCS, 2, 0);
    go_event(&t, 12, GO_PROC_STATUS, 1, P_IDLE);
    go_event(&t, 30, GO_PROCS, 1, 0);
    go_event(&t, 90, GO_DESTROY);
    assert_sql(save_go_trace(&t), "SELECT " MS_OF("start_ns") ", " MS_OF("dur_ns") " FROM parks",
               "10,20");
    assert_sql("trace", "SELECT value FROM counters WHERE name = 'gomaxprocs'", "1\n2\n1");
}

TEST(tasks_and_regions_are_spans_and_logs_are_events)
{
    struct go_trace t = begin(26);
    go_event(&t, 0, GO_REGION_END, 0, go_string(&t, "older than the trace"), 0);
    go_event(&t, 1, GO_TASK, 7, 0, go_string(&t, "request"), 0);
    go_event(&t, 2, GO_REGION, 7, go_string(&t, "query"), 0);
    block(&t, 3, "sleep", "time.Sleep");
    go_event(&t, 8, GO_UNBLOCK, 1, 1, 0);
    go_event(&t, 8, GO_START, 1, 2);
    go_event(&t, 9, GO_LOG, 7, go_string(&t, "rows"), go_string(&t, "\"3\""), 0);
    go_event(&t, 10, GO_REGION_END, 7, go_string(&t, "query"), 0);
    go_running(&t, 0, 1, 2);
    go_event(&t, 21, GO_TASK_END, 7, 0);
    assert_sql(save_go_trace(&t),
               "SELECT name, ifnull(parent_id, 'none'), end_task_id, " MS_OF(
                   "dur_ns") ", ifnull(" MS_OF("busy_ns") ", 'none') FROM spans",
               "request,none,2,20,none\nquery,1,1,8,3");
    assert_sql("trace", "SELECT fields ->> 'category', length(fields ->> 'message') FROM events",
               "rows,3");
}

TEST(only_the_collectors_pauses_are_gc_pauses)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_PAUSE, go_string(&t, "read mem stats"), 0);
    go_event(&t, 2, GO_PAUSE_END);
    go_event(&t, 3, GO_PAUSE, go_string(&t, "GC mark termination"), 0);
    go_event(&t, 5, GO_PAUSE_END);
    go_event(&t, 6, GO_ASSIST, 0);
    go_event(&t, 9, GO_ASSIST_END);
    go_event(&t, 9, GO_HEAP, 4096);
    assert_sql(save_go_trace(&t), "SELECT dur_ns FROM gc_pauses", "2000000");
    assert_sql("trace", "SELECT name, fields ->> 'dur_ns' FROM events",
               "stop_the_world,1000000\nmark_assist,3000000");
    assert_sql("trace", "SELECT name, value FROM counters", "heap_live_bytes,4096");
}

TEST(a_generation_that_cannot_be_ordered_is_damage)
{
    struct go_trace t = begin(26);
    block(&t, 1, "sync", "sync.(*Mutex).Lock");
    go_event(&t, 2, GO_START, 1, 2); /* its wake is missing */
    assert_sql(save_go_trace(&t), RUNS, "1,0,1,sync");
    assert_sql("trace", "SELECT kind FROM input_problems", "corrupt");
}

TEST(frames_belong_to_go_its_library_or_the_program)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_BLOCK, 0,
             go_stack(&t, "runtime.gopark", "net/http.Get", "go.example/app.Get", "shop/db.Get"));
    assert_sql(
        save_go_trace(&t),
        "SELECT ifnull(owner, kind) FROM stack_frames JOIN frames USING (frame_id) ORDER BY depth",
        "runtime\nstd\nown\nown");
}

/* Goroutine 3 waits 15 ms for the P, behind goroutine 2. */
static const char *report_of_delay(const char *victim, const char *culprit, const char *reason)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_CREATE, 2, go_stack(&t, culprit), 0);
    go_event(&t, 1, GO_CREATE, 3, go_stack(&t, victim), 0);
    go_event(&t, 1, GO_DESTROY);
    go_event(&t, 1, GO_START, 2, 1);
    go_event(&t, 16, GO_STOP, go_string(&t, reason), 0);
    go_event(&t, 16, GO_START, 3, 1);
    go_event(&t, 17, GO_DESTROY);
    return report_of(save_go_trace(&t));
}

TEST(the_runtimes_goroutines_and_a_time_slice_are_no_findings)
{
    assert_findings(report_of_delay("main.a", "main.b", "runtime.Gosched"), "rule",
                    "scheduling_delay");
    assert_findings(report_of_delay("main.a", "main.b", "preempted"), "rule", "");
    assert_findings(report_of_delay("runtime.bgsweep", "main.b", "runtime.Gosched"), "rule", "");
    assert_findings(report_of_delay("main.a", "runtime.gcBgMarkWorker", "runtime.Gosched"), "rule",
                    "");
}

static const char *report_of_last_wait(const char *reason, const char *function)
{
    struct go_trace t = begin(26);
    block(&t, 100, reason, function);
    go_event(&t, 2000, GO_PROC_STOP);
    return report_of(save_go_trace(&t));
}

TEST(without_spans_an_endless_wait_is_a_hang_only_for_a_lock)
{
    assert_findings(report_of_last_wait("sync", "sync.(*Mutex).Lock"), "rule", "hang");
    assert_findings(report_of_last_wait("sync", "sync.(*WaitGroup).Wait"), "rule", "");
    assert_findings(report_of_last_wait("chan receive", "runtime.chanrecv1"), "rule", "");
}

/*
 * Forty goroutines each read from the network `reads` times. Every eighth goroutine waits long for
 * its first read.
 */
static const char *report_of_reads(uint64_t reads)
{
    struct go_trace t = begin(26);
    uint64_t network = go_string(&t, "network"), spawn = go_stack(&t, "main.main");
    uint64_t stack = go_stack(&t, "internal/poll.(*FD).Read", "main.fetch");
    go_event(&t, 0, GO_DESTROY);
    int now = 0;
    for (uint64_t id = 2; id < 42; id++) {
        go_event(&t, now, GO_CREATE, id, spawn, spawn);
        go_event(&t, now, GO_START, id, 1);
        for (uint64_t i = 1; i <= reads; i++) {
            go_event(&t, now, GO_BLOCK, network, stack);
            now += id % 8 == 0 && i == 1 ? 90 : 1;
            go_event(&t, now, GO_UNBLOCK, id, 2 * i, 0);
            go_event(&t, now, GO_START, id, 2 * i + 1);
        }
        go_event(&t, now, GO_DESTROY);
    }
    return output_of(T9("analyze", "--format", "json", "--only", "waits", save_go_trace(&t)));
}

TEST(without_spans_one_slow_call_is_found_and_a_connection_is_idle)
{
    assert_findings(report_of_reads(1), "rule", "slow_call");
    assert_findings(report_of_reads(6), "rule", "");
}

/* As net/http does: each handler starts a reader, sleeps, and then ends that one's wait. */
static const char *report_of_background_reads(const char *reader)
{
    struct go_trace t = begin(26);
    uint64_t network = go_string(&t, "network"), sleep = go_string(&t, "sleep");
    uint64_t spawn = go_stack(&t, "net/http.(*connReader).startBackgroundRead");
    uint64_t reading = go_stack(&t, "internal/poll.(*FD).Read", reader);
    uint64_t sleeping = go_stack(&t, "time.Sleep", "main.handle");
    int now = 0;
    for (uint64_t id = 2, sequence = 0; id < 42; id++, sequence += 3) {
        go_event(&t, now, GO_CREATE, id, spawn, spawn);
        go_event(&t, now, GO_BLOCK, sleep, sleeping);
        go_event(&t, now, GO_START, id, 1);
        go_event(&t, now, GO_BLOCK, network, reading);
        now += id % 8 ? 2 : 90;
        go_event(&t, now, GO_UNBLOCK, 1, sequence + 1, 0);
        go_event(&t, now, GO_START, 1, sequence + 2);
        go_event(&t, now, GO_UNBLOCK, id, 2, sleeping);
        go_event(&t, now, GO_STOP, go_string(&t, "preempted"), 0);
        go_event(&t, now, GO_START, id, 3);
        go_event(&t, now, GO_DESTROY);
        go_event(&t, now, GO_START, 1, sequence + 3);
    }
    return output_of(T9("analyze", "--format", "json", "--only", "waits", save_go_trace(&t)));
}

TEST(a_goroutine_that_a_library_keeps_waiting_is_no_request)
{
    assert_findings(report_of_background_reads("main.fetch"), "rule", "slow_call");
    assert_findings(report_of_background_reads("net/http.(*connReader).backgroundRead"), "rule",
                    "");
    assert_sql("trace", "SELECT count(*) FROM problems", "0");
}

/* Twenty requests wait for 10 ms each, in that function. Then one waits until the trace ends. */
static const char *trace_of_last_request(const char *function)
{
    struct go_trace t = begin(26);
    uint64_t name = go_string(&t, "watch");
    for (uint64_t id = 1; id <= 21; id++) {
        int now = 20 * (int)id;
        go_event(&t, now, GO_TASK, id, 0, name, 0);
        block(&t, now + 1, "sync", function);
        if (id == 21)
            break;
        go_event(&t, now + 11, GO_UNBLOCK, 1, 2 * id - 1, 0);
        go_event(&t, now + 11, GO_START, 1, 2 * id);
        go_event(&t, now + 12, GO_TASK_END, id, 0);
    }
    go_event(&t, 3000, GO_PROC_STOP);
    return save_go_trace(&t);
}

TEST(a_hung_request_is_told_once_with_its_line_whatever_it_waits_on)
{
    const char *rules = "SELECT rule FROM all_findings WHERE rule IN ('hang', 'span_never_exited')";
    assert_text(json_query(report_of(trace_of_last_request("sync.(*WaitGroup).Wait")), rules),
                "hang");
    assert_contains(output_of(T9("explain", "trace", "--span", "21")), "stopped in main.serve");
    assert_text(json_query(report_of(trace_of_last_request("sync.(*Cond).Wait")), rules), "hang");
}

static const char *report_of_assists(int millis)
{
    struct go_trace t = begin(26);
    go_event(&t, 1, GO_PAUSE, go_string(&t, "GC mark termination"), 0);
    go_event(&t, 2, GO_PAUSE_END);
    for (int now = 100; now < 1100; now += 100) {
        go_event(&t, now, GO_ASSIST, 0);
        go_event(&t, now + millis, GO_ASSIST_END);
    }
    return output_of(T9("analyze", "--format", "json", "--only", "gc", save_go_trace(&t)));
}

TEST(helping_the_collector_is_a_finding_once_it_takes_a_tenth_of_the_time)
{
    assert_findings(report_of_assists(8), "rule", "");
    assert_findings(report_of_assists(20), "rule, dur_ns", "gc_assist,20000000");
}

TEST(the_samples_name_the_holder_in_gos_words)
{
    const char *report = output_of(analyze(sample_recording("go/lock.trace.gz")));
    assert_contains(report, "held at main.(*office).refreshFares");
    assert_contains(report, "Unlock");
    assert_lacks(report, "okio");
    assert_findings(report_of(sample_recording("go/healthy.trace.gz")), "rule", "");
}

TEST(a_trace_beside_its_unpacked_self_counts_once)
{
    const char *sample = sample_recording("go/lock.trace.gz");
    output_of(
        run_program(NULL, ARGS("sh", "-c", "mkdir kept; cp \"$0\" kept; gzip -dk kept/*", sample)));
    assert_sql("kept", "SELECT count(*) FROM processes", "1");
    assert_sql("kept", "SELECT message FROM problems WHERE kind = 'duplicate'",
               "skipped: it is a copy of kept/lock.trace");
}

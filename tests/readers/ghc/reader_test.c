/* GHC eventlogs: the container, the scheduler, the collector and samples. */
#include "support/ghc_log.h"
#include "support/seeds.h"

enum { CREATE = 0, RUN = 1, MIGRATE = 4, WAKEUP = 8, GC_START = 9, GC_END = 10, REQUEST_GC = 12 };
enum { VERSION = 29, ARGUMENTS = 30, ENVIRONMENT = 31, LABEL = 44, GC_STATISTICS = 53 };
enum { COST_CENTRE = 161, TICK = 167, IPE = 169, BINARY = 181, UNKNOWN = 200 };
enum { HEAP_OVERFLOW = 1, YIELD = 3, FINISHED = 5, MVAR = 7 };
enum { LAST_PIECE = 0xffca, PIECE = 0xffcb, STRING = 0xffcc, LOCATION = 0xffcd };

#define CHAIN "SELECT symbol FROM sample_frames ORDER BY sample_id, depth"

static struct buf *log_on_first_capability(void)
{
    struct buf *log = new_log();
    log_block(log, 0);
    return log;
}

static const char *recording(const char *name)
{
    const struct buf *bytes = read_file(project_path(textf("samples/ghc/%s", name)));
    return write_bytes(name, bytes->data, bytes->length);
}

TEST(runs_have_stop_reasons_and_threads_take_labels_from_anywhere)
{
    struct buf *log = new_log();
    log_block(log, 1);
    log_event(log, LABEL, 900, "4s", 7, "last");
    log_block(log, 0);
    log_event(log, CREATE, 0, "4", 7);
    log_event(log, LABEL, 1, "4s", 7, "first");
    log_event(log, UNKNOWN, 2, "8", 1);
    log_run(log, 7, 10, 20, MVAR);
    log_run(log, 7, 30, 50, 99);
    log_run(log, 7, 60, 90, FINISHED);
    assert_sql(save_log(log), "SELECT worker_id, dur_ns, stop_reason FROM polls",
               "0,10000,mvar\n0,20000,99\n0,30000,finished");
    assert_sql("log", "SELECT name, spawn_ns, end_ns FROM tasks", "last,0,90000");
}

TEST(the_statuses_of_7_8_2_stay_numbers)
{
    struct buf *log = log_on_first_capability();
    log_event(log, VERSION, 0, "4s", 0, "GHC-7.8.2 rts_l");
    log_run(log, 1, 10, 20, 9);
    assert_sql(save_log(log), "SELECT stop_reason FROM polls", "9");
}

TEST(the_environment_and_the_arguments_are_not_loaded)
{
    struct buf *log = new_log();
    log_event(log, ARGUMENTS, 0, "4zz", 0, "/bin/server", "--key=hunter2");
    log_event(log, ENVIRONMENT, 1, "4z", 0, "KEY=hunter2");
    output_of(T9("import", save_log(log), "-o", "saved.db"));
    assert_sql("saved.db", "SELECT name FROM processes", "server");
    const struct buf *saved = read_file("saved.db");
    for (size_t i = 0; i < saved->length; i++)
        assert_false(text_starts_with(saved->data + i, "hunter2"));
}

TEST(a_wake_across_capabilities_counts_once)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 100, FINISHED);
    log_event(log, WAKEUP, 50, "42", 2, 1);
    log_block(log, 1);
    log_run(log, 2, 0, 10, MVAR);
    log_event(log, WAKEUP, 60, "42", 2, 1);
    log_run(log, 2, 70, 80, FINISHED);
    assert_sql(save_log(log), "SELECT ts_ns, waker_task_id FROM wakes", "50000,1");
    assert_sql("log", "SELECT delay_ns FROM polls WHERE ready_by = 'wake'", "20000");
}

TEST(a_wake_that_beats_its_stop_counts_once)
{
    struct buf *log = log_on_first_capability();
    log_event(log, WAKEUP, 9, "42", 2, 1);
    log_block(log, 1);
    log_run(log, 2, 0, 10, MVAR);
    log_event(log, WAKEUP, 12, "42", 2, 1);
    log_run(log, 2, 15, 20, FINISHED);
    assert_sql(save_log(log), "SELECT count(*) FROM wakes", "1");
    assert_sql("log", "SELECT max(delay_ns) FROM polls", "5000");
}

TEST(a_migrated_thread_was_not_woken_and_waited_where_it_came_from)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 20000, FINISHED);
    log_event(log, CREATE, 100, "4", 2);
    log_event(log, MIGRATE, 20001, "42", 2, 1);
    log_event(log, WAKEUP, 20002, "42", 2, 1);
    log_block(log, 1);
    log_event(log, WAKEUP, 20050, "42", 2, 1);
    log_run(log, 2, 20100, 20200, FINISHED);
    assert_sql(save_log(log), "SELECT count(*) FROM wakes", "0");
    assert_sql("log", "SELECT cause, culprit_task_id FROM delay_stories WHERE task_id = 2",
               "long_poll,1");
}

TEST(a_thread_from_fork_on_is_made_on_one_capability_and_waits_on_another)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 200, FINISHED);
    log_event(log, CREATE, 100, "4", 2);
    log_event(log, MIGRATE, 101, "42", 2, 1);
    log_block(log, 1);
    log_run(log, 3, 0, 20000, FINISHED);
    log_run(log, 2, 20001, 20100, FINISHED);
    assert_sql(save_log(log), "SELECT cause, culprit_task_id FROM delay_stories WHERE task_id = 2",
               "long_poll,3");
    assert_sql("log", "SELECT spawn_worker_id FROM tasks WHERE task_id = 2", "0");
}

TEST(a_thread_that_yields_is_ready_at_once_and_has_not_woken_itself)
{
    struct buf *log = log_on_first_capability();
    for (int i = 0; i < 30; i++)
        log_run(log, 1, i * 100, i * 100 + 95, i % 2 ? YIELD : HEAP_OVERFLOW);
    assert_sql(save_log(log), "SELECT DISTINCT ready_by, delay_ns FROM polls WHERE poll_id > 1",
               "yield,5000");
    assert_findings(report_of("log"), "count(*)", "0");
}

TEST(parks_are_the_gaps_without_a_run_or_a_collection)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 100, YIELD);
    log_run(log, 1, 102, 200, HEAP_OVERFLOW);
    log_event(log, GC_START, 201, "");
    log_event(log, GC_END, 300, "");
    log_run(log, 1, 500, 600, FINISHED);
    assert_sql(save_log(log), "SELECT start_ns, dur_ns FROM parks", "300000,200000");
    assert_sql("log", "SELECT parks_inferred FROM processes", "1");
    assert_contains(output_of(analyze("log")), "Parks are inferred");
}

/* Thread 1 asks for a collection at 1 ms, which ends at 100 ms. Thread 2 stops at `stop`. */
static const char *parallel_collection(int stop)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 1000, HEAP_OVERFLOW);
    log_event(log, REQUEST_GC, 1000, "");
    log_event(log, GC_START, stop + 2, "");
    log_event(log, GC_STATISTICS, 100001, "428", 0, 1, 4096);
    log_event(log, GC_END, 100000, "");
    log_run(log, 1, 100010, 100020, FINISHED);
    log_block(log, 1);
    log_run(log, 2, 0, stop, MVAR);
    log_event(log, GC_START, stop + 1, "");
    log_event(log, GC_END, 100005, "");
    return save_log(log);
}

TEST(a_parallel_collection_is_one_pause_and_a_cause_of_delay)
{
    assert_sql(parallel_collection(1100),
               "SELECT start_ns, dur_ns, sync_ns, generation, copied_bytes, task_id FROM gc_pauses",
               "1000000,99000000,102000,1,4096,1");
    assert_sql("log", "SELECT cause, cause_ns FROM delay_causes", "gc,99000000");
    assert_findings(report_of("log"), "rule, severity", "gc_pause,critical");
    assert_absorbed(report_of("log"), "rule", "gc_time\nscheduling_delay");
}

TEST(a_thread_that_will_not_stop_is_blamed_instead_of_the_collector)
{
    const char *report = report_of(parallel_collection(99000));
    assert_findings(report, "rule, instr(message, 'thread 2') > 0", "gc_sync,1");
    assert_absorbed(report, "rule", "not_preempted\nscheduling_delay");
    assert_contains(json_at(report, "$.findings[0].advice"), "-fno-omit-yields");
}

TEST(long_runs_that_hold_nothing_up_are_no_finding)
{
    struct buf *log = new_log();
    for (int capability = 0; capability < 2; capability++) {
        log_block(log, capability);
        for (int i = 0; i < 10; i++)
            log_run(log, capability + 1, i * 60000, i * 60000 + 59999, YIELD);
    }
    assert_findings(report_of(save_log(log)), "count(*)", "0");
    assert_sql("log", "SELECT count(*) FROM stalls", "0");
}

static struct buf *steady_forks(int micros_apart)
{
    struct buf *log = log_on_first_capability();
    for (int i = 0; i < 100; i++) {
        log_event(log, CREATE, i * micros_apart, "4", i);
        log_run(log, i, i * micros_apart + 1, i * micros_apart + 2, MVAR);
    }
    return log;
}

TEST(threads_leak_only_in_a_long_and_whole_log)
{
    assert_findings(report_of(save_log(steady_forks(100))), "count(*)", "0");
    struct buf *log = steady_forks(20000);
    log_event(log, MIGRATE, 5, "42", 0, 1);
    assert_findings(report_of(write_bytes("cut", log->data, log->length)), "rule",
                    "damaged_input\npartly_observed");
    assert_findings(report_of(save_log(log)), "rule, substr(message, 1, 19)",
                    "task_leak,Threads are leaking");
}

TEST(cost_centres_may_be_defined_late_and_idleness_is_not_cpu_time)
{
    struct buf *log = new_log();
    log_event(log, TICK, 1, "48144", 0, 1, 2, 1, 2);
    log_event(log, TICK, 2, "4814", 1, 1, 1, 3);
    log_event(log, TICK, 3, "481", 0, 2, 0);
    log_event(log, COST_CENTRE, 4, "4zzz1", 1, "go", "A.B", "A/B.hs:(3,5)-(4,9)", 0);
    log_event(log, COST_CENTRE, 4, "4zzz1", 2, "main", "Main", "C:\\M.hs:8:1-4", 0);
    log_event(log, COST_CENTRE, 4, "4zzz1", 3, "IDLE", "IDLE", "<built-in>", 0);
    assert_sql(
        save_log(log),
        "SELECT source, symbol, file, line, col FROM sample_frames ORDER BY sample_id, depth",
        "cpu,A.B.go,A/B.hs,3,5\ncpu,Main.main,C:\\M.hs,8,1\nother,IDLE.IDLE,,,\n"
        "cpu,MAIN.MAIN,,,");
}

static struct buf *log_with_info_tables(void)
{
    struct buf *log = log_on_first_capability();
    log_event(log, IPE, 0, "8zzzzzz", 1, "a_info", "15", "Int", "a", "M", "M.hs:1:1");
    log_event(log, IPE, 0, "8zzzzzz", 2, "b_info", "15", "Int", "", "M", "");
    return log;
}

TEST(a_location_settles_the_old_layout)
{
    struct buf *log = log_with_info_tables();
    log_event(log, BINARY, 1, "24421818", LAST_PIECE, 0, 7, 2, 3, 0, 1, 1);
    log_event(log, BINARY, 2, "284488", LOCATION, 0, 12, 3, 0, 1);
    log_event(log, BINARY, 3, "282s", STRING, 0, 2, "λx");
    log_event(log, BINARY, 3, "282s", STRING, 1, 4, "N.hs");
    assert_sql(save_log(log), "SELECT symbol, file, line FROM sample_frames ORDER BY depth",
               "λx,N.hs,12\nM.a,M.hs,1");
}

TEST(a_location_settles_the_new_layout)
{
    struct buf *log = log_with_info_tables();
    log_event(log, BINARY, 1, "244218188", LAST_PIECE, 0, 7, 2, 1, 1, 3, 0, 5);
    log_event(log, BINARY, 2, "28448", LOCATION, 5, 12, 3, 1);
    log_event(log, BINARY, 3, "282s", STRING, 0, 2, "λx");
    log_event(log, BINARY, 3, "282s", STRING, 1, 4, "N.hs");
    assert_sql(save_log(log), "SELECT symbol, file, line FROM sample_frames ORDER BY depth",
               "λx,N.hs,12\nM.a,M.hs,1");
    assert_sql("log", "SELECT count(*) FROM problems", "0");
}

TEST(pieces_join_in_time_order_and_a_guessed_layout_can_be_overridden)
{
    struct buf *log = log_with_info_tables();
    log_event(log, BINARY, 2, "244218", LAST_PIECE, 0, 7, 1, 1, 2);
    log_block(log, 1);
    log_event(log, BINARY, 1, "244218", PIECE, 0, 7, 1, 1, 1);
    log_event(log, BINARY, 3, "s", "another program's");
    assert_sql(save_log(log), CHAIN, "M.b_info\nM.a");
    assert_contains(output_of(analyze("log")), "--stack-layout old");
    assert_sql("log --stack-layout old", CHAIN, "M.a\nM.b_info");
    assert_sql("log --stack-layout old", "SELECT count(*) FROM problems", "0");
}

TEST(wall_samples_keep_their_own_thread_and_tell_running_from_blocked)
{
    struct buf *log = log_with_info_tables();
    log_run(log, 1, 0, 10, MVAR);
    log_run(log, 2, 11, 20, YIELD);
    log_run(log, 3, 21, 100, FINISHED);
    for (int thread = 1; thread <= 4; thread++)
        log_event(log, BINARY, 50, "244218", LAST_PIECE, 0, thread, 1, 1, 1);
    assert_sql(save_log(log), "SELECT task_id, thread_state, poll_id FROM samples",
               "1,blocked,\n2,runnable,\n3,running,3\n4,,");
    assert_contains(output_of(analyze("log")), "50.0% running or ready, 25.0% blocked");
    assert_metric(report_of("log"), "hotspots.samples", "null");
}

TEST(a_malformed_stack_is_skipped_and_an_undefined_frame_is_an_address)
{
    struct buf *log = log_with_info_tables();
    log_event(log, BINARY, 1, "244218", PIECE, 0, 7, 60000, 1, 1);
    log_event(log, BINARY, 2, "244218", LAST_PIECE, 0, 7, 1, 1, 1);
    log_event(log, BINARY, 3, "244218", LAST_PIECE, 0, 7, 1, 1, 77);
    log_event(log, RUN, 4, "2", 1);
    assert_sql(save_log(log), "SELECT address, symbol FROM sample_frames", "77,");
    assert_sql("log --stack-layout new", "SELECT kind, count FROM problems",
               "corrupt,2\nunresolved,1");
}

TEST(an_undeclared_event_ends_the_log)
{
    struct buf *log = log_on_first_capability();
    log_run(log, 1, 0, 10, YIELD);
    size_t offset = log->length;
    log_event(log, 150, 20, "");
    log_run(log, 1, 30, 40, YIELD);
    assert_sql(save_log(log),
               "SELECT kind, byte_offset, (SELECT count(*) FROM polls) FROM problems",
               textf("corrupt,%zu,1", offset));
}

TEST(every_cut_keeps_the_whole_events_before_it)
{
    struct buf *log = log_on_first_capability();
    log_event(log, CREATE, 0, "4", 1);
    size_t first_end = log->length;
    log_run(log, 1, 10, 20, FINISHED);
    size_t run_end = log->length;
    save_log(log);
    for (size_t length = 1; length < log->length; length += case_step()) {
        const char *cut = write_bytes("cut", log->data, length);
        if (length < first_end)
            assert_refused(sql(cut, "SELECT 1"), 3, length < 8 ? "unknown format" : "truncated");
        else
            assert_sql(cut,
                       "SELECT count(*) FROM polls UNION ALL SELECT count(*) FROM problems"
                       " WHERE kind = 'truncated'",
                       length < run_end ? "0\n1" : "1\n1");
    }
}

TEST(the_recording_blames_the_hoarder_in_haskells_words)
{
    const char *path = recording("pauses.eventlog");
    const char *report = report_of(path);
    assert_text(json_at(report, "$.findings[0].rule"), "gc_pause");
    assert_contains(json_query(report, "SELECT message FROM absorbed WHERE rule = 'gc_time'"),
                    "(hoarder) set off");
    assert_sql(path,
               "SELECT cause FROM delay_stories JOIN tasks USING (task_id)"
               " WHERE name = 'ticker' ORDER BY delay_ns DESC LIMIT 1",
               "gc");
    assert_sql(path, "SELECT name, fields ->> 'message' FROM events", "marker,begin");
    const char *text = output_of(analyze(path));
    assert_contains(text, "Long runs");
    assert_contains(text, "capability");
    static const char *const foreign[] = {"okio", "spawn_blocking", "await", "Task", "Poll"};
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        assert_lacks(text, foreign[i]);
    assert_contains(output_of(T9("explain", path, "--task", "6")), "GC pauses");
    output_of(T9("import", path, "-o", "saved.db"));
    assert_text(json_query(report_of("saved.db"), "SELECT message, advice FROM all_findings"),
                json_query(report, "SELECT message, advice FROM all_findings"));
}

TEST(the_profiled_recording_finds_the_hoarding_function)
{
    assert_sql(
        recording("profiled.eventlog"),
        "SELECT substr(symbol, 1, 10), file, name FROM sample_frames JOIN tasks USING (task_id)"
        " WHERE depth = 0 GROUP BY symbol ORDER BY count(*) DESC LIMIT 1",
        "Main.hoard,Pauses.hs,hoarder");
}

#define SMITH_CHAINS                                                                               \
    "SELECT callers, count(*) FROM (SELECT group_concat(symbol || ':' || line, ' < ') AS callers"  \
    " FROM (SELECT * FROM sample_frames JOIN tasks USING (task_id) WHERE name = 'smith'"           \
    " AND depth > 0 ORDER BY sample_id, depth) GROUP BY sample_id) GROUP BY 1"

TEST(the_stack_profilers_recording_has_names_lines_and_thread_states)
{
    const char *path = recording("forge-0.4.eventlog.gz");
    assert_sql(path, "SELECT kind FROM problems", "assumed_stack_order");
    assert_sql(path, SMITH_CHAINS,
               "Main.hammer:20 < Main.forge:25 < Main.main:39,44\n"
               "Main.polish:22 < Main.forge:26 < Main.main:39,9");
    assert_sql(path,
               "SELECT DISTINCT name, thread_state, symbol, file, line, owner FROM sample_frames"
               " JOIN tasks USING (task_id)"
               " WHERE depth = 0 AND name = 'customer'",
               "customer,blocked,Main.awaitOrder,Forge.hs,31,own");
    assert_sql(path,
               "SELECT count(*) FROM samples JOIN tasks USING (task_id)"
               " WHERE name = 'smith' AND thread_state IN ('running', 'runnable')",
               "53");
}

TEST(the_older_stack_profilers_recording_is_leaf_first)
{
    assert_sql(textf("%s --stack-layout old", recording("forge-0.2.eventlog.gz")), SMITH_CHAINS,
               "Main.hammer:20 < Main.forge:25 < Main.main:39,31\n"
               "Main.polish:22 < Main.forge:26 < Main.main:39,10");
}

/* The smith was running on the capability that made the customer. */
TEST(a_thread_from_fork_on_waits_for_the_capability_that_it_was_given)
{
    assert_sql(recording("forge-0.4.eventlog.gz"),
               "SELECT delay_ns, cause FROM delay_stories JOIN tasks USING (task_id)"
               " WHERE name = 'customer' AND ready_by = 'spawn'",
               "8677181,parked");
}

TEST(inputs_of_two_runtimes_share_no_words_but_keep_their_advice)
{
    const char *text = output_of(analyze(
        textf("%s %s --verbose", recording("pauses.eventlog"), sample_recording("faulty.bin"))));
    assert_contains(text, "Long polls");
    assert_contains(text, "--nonmoving-gc");
}

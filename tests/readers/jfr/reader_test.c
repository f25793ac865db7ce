/* Java Flight Recorder files: values, events, and the chunks that hold them. */
#include "support/jfr_writer.h"
#include "text/units.h"

#define WAITS                                                                                      \
    "SELECT start_ns / 1000000, round(dur_ns / 1e6) || '', symbol FROM waits"                      \
    " JOIN stacks USING (stack_id) JOIN frames ON frame_id = leaf_frame_id ORDER BY start_ns"
#define PAUSES "SELECT process_id, dur_ns / 1000000 FROM gc_pauses ORDER BY 1, start_ns"
#define PROBLEMS "SELECT kind FROM problems"

static struct jfr_writer *with_clerk(struct jfr_writer *w)
{
    jfr_thread(w, 1, "clerk");
    return w;
}

static struct jfr_writer *with_pause(struct jfr_writer *w, int dur_ms)
{
    jfr_event(w, "jdk.GCPhasePause", 10 * dur_ms, dur_ms, 0, "");
    return w;
}

static struct buf *copy_of(const struct buf *bytes, size_t length)
{
    struct buf *copy = new_buf();
    buf_add(copy, bytes->data, length);
    return copy;
}

static void read_a_monitor_wait(struct dice *dice)
{
    struct jfr_writer *w = with_clerk(new_jfr(dice->state));
    w->has_metadata_last = roll(dice, 2);
    w->ticks_per_second = roll(dice, 2) ? SECOND : 2400 * MILLISECOND;
    w->ticks = 2 * w->ticks_per_second;
    jfr_thread(w, 2, "holder");
    int stack = jfr_stack(w, "shop/App$Till.debit:94 shop/App$$Lambda$1.run:0 shop/App.main:7");
    jfr_event(
        w, "jdk.JavaMonitorEnter", 10, 30, 1,
        textf("stackTrace=%d|previousOwner=2|monitorClass=%d", stack, jfr_class(w, "shop/Ledger")));
    assert_sql(save_jfr(w), WAITS, "2010,30.0,[monitor shop.Ledger]");
    assert_sql("app.jfr",
               "SELECT name, symbol, file, line FROM waits JOIN stack_frames USING (stack_id)"
               " JOIN frames USING (frame_id) JOIN tasks ON tasks.task_id = waker_task_id"
               " WHERE depth > 0 ORDER BY depth",
               "holder,shop.App$Till.debit,App.java,94\nholder,shop.App.main,App.java,7");
}

TEST(ids_field_order_and_the_clock_come_from_the_file)
{
    for_each_seed(6, read_a_monitor_wait);
}

TEST(strings_of_each_encoding)
{
    struct jfr_writer *w = new_jfr(1);
    jfr_declare_event(w, "shop.Note", "text:java.lang.String");
    const char *const values[] = {"#00",
                                  "#01",
                                  textf("#02%02x", jfr_constant(w, "java.lang.String", "pooled")),
                                  "#0302c3a9",
                                  "#0403e901bdb00380bc03",
                                  "#050261e9",
                                  "#027f"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        jfr_event(w, "shop.Note", (int)i, 0, 0, textf("text=%s", values[i]));
    assert_sql(save_jfr(w), "SELECT quote(fields ->> 'text') FROM events ORDER BY ts_ns",
               "NULL\n''\n'pooled'\n'é'\n'é😀'\n'aé'\nNULL");
}

TEST(numbers_keep_their_signs_and_fractions)
{
    struct jfr_writer *w = new_jfr(2);
    w->ticks_per_second = 2 * SECOND;
    jfr_declare_event(w, "shop.Numbers",
                      "b:byte s:short i:int l:long u:long@unsigned ub:byte@unsigned f:float "
                      "d:double yes:boolean c:char t:long@ticks list:int[]");
    jfr_event(w, "shop.Numbers", 1, 0, 0,
              "b=#ff|s=65534|i=4294967293|l=-4|u=-1|ub=#ff|f=-1.5|d=#4002000000000000|yes=1|c=233|"
              "t=50|list=#020708");
    assert_sql(save_jfr(w),
               "SELECT key || '=' || value FROM events, json_each(fields)"
               " WHERE key NOT IN ('eventThread', 'u', 'list') ORDER BY key",
               "b=-1\nc=é\nd=2.25\nf=-1.5\ni=-3\nl=-4\ns=-2\nt=25\nub=255\nyes=1");
    assert_sql("app.jfr", "SELECT fields -> 'u', fields -> 'list' FROM events",
               "18446744073709551615,\"[7,8]\"");
}

TEST(an_event_of_the_program_is_a_span_if_it_lasts)
{
    struct jfr_writer *w = with_clerk(new_jfr(3));
    jfr_declare_event(w, "shop.Order", "route:java.lang.String items:int");
    jfr_event(w, "shop.Order", 10, 25, 1, "route=/cart|items=3");
    jfr_event(w, "shop.Order", 50, 0, 1, "route=/ping|items=4");
    assert_sql(save_jfr(w),
               "SELECT name, start_ns, dur_ns, fields ->> 'route', fields -> 'items' FROM spans",
               "shop.Order,10000000,25000000,/cart,3");
    assert_sql("app.jfr",
               "SELECT name, ts_ns, fields ->> 'route', fields ->> 'eventThread' FROM events",
               "shop.Order,50000000,/ping,clerk");
    assert_sql("app.jfr", "SELECT name, count FROM event_types", "shop.Order,2");
}

TEST(each_kind_of_wait_is_named)
{
    struct jfr_writer *w = with_clerk(new_jfr(4));
    jfr_event(w, "jdk.ThreadStart", 1, 0, 1, "thread=1");
    jfr_event(w, "jdk.JavaMonitorWait", 10, 1, 1, "timedOut=1");
    jfr_event(w, "jdk.ThreadPark", 20, 2, 1, textf("parkedClass=%d", jfr_class(w, "a/Sync")));
    jfr_event(w, "jdk.ThreadSleep", 30, 3, 1, "");
    jfr_event(w, "jdk.SocketRead", 40, 4, 1, "");
    jfr_event(w, "jdk.FileWrite", 50, 5, 1, "");
    jfr_event(w, "jdk.ThreadEnd", 60, 0, 1, "thread=1");
    assert_sql(save_jfr(w), WAITS,
               "10,1.0,[wait]\n20,2.0,[park a.Sync]\n30,3.0,[sleep]\n40,4.0,[socket]\n"
               "50,5.0,[file]");
    assert_sql("app.jfr", "SELECT name, spawn_ns, end_ns FROM tasks", "clerk,1000000,60000000");
}

TEST(of_nested_waits_the_outer_counts_and_an_instant_is_none)
{
    struct jfr_writer *w = with_clerk(new_jfr(5));
    jfr_event(w, "jdk.ThreadPark", 11, 8, 1, "");
    jfr_event(w, "jdk.SocketRead", 10, 10, 1, "");
    jfr_event(w, "jdk.ThreadSleep", 30, 0, 1, "");
    assert_sql(save_jfr(w), WAITS, "10,10.0,[socket]");
}

TEST(a_wait_older_than_the_recording_is_cut_at_its_start)
{
    struct jfr_writer *w = with_clerk(new_jfr(6));
    w->ticks = 5 * SECOND;
    jfr_event(w, "jdk.ThreadPark", -3000, 3040, 1, "");
    assert_sql(save_jfr(w), WAITS, "5000,40.0,[park]");
    assert_sql("app.jfr", "SELECT cut FROM waits", "start");
}

static const char *dump_of_two_threads(const char *ending)
{
    struct jfr_writer *w = with_clerk(new_jfr(7));
    jfr_setting(w, "jdk.ThreadPark", "enabled", "true");
    jfr_setting(w, "jdk.ThreadPark", "threshold", "20 ms");
    jfr_thread(w, 2, "porter");
    jfr_event(w, "jdk.ThreadSleep", 10, 30, 1, "");
    jfr_event(w, "jdk.ThreadSleep", 10, 30, 2, "");
    jfr_event(w, "jdk.ThreadDump", 990, 0, 0,
              textf("result=\"clerk\" #1 prio=5\n\tat shop.App.debit(App.java:94)\n"
                    "\t- waiting to lock <0x1> (a shop.Ledger)\n\n"
                    "\"porter\" #2 prio=5\n\tat shop.App.credit(app@1.0/App.java:80)\n"
                    "\t- parking to wait for  <0x2> (a a.Lock$NonfairSync)\n\n%s",
                    ending));
    return rows_of(save_jfr(w),
                   "SELECT name, symbol, nullif(line, 0) FROM waits JOIN tasks USING (task_id)"
                   " JOIN stack_frames USING (stack_id) JOIN frames USING (frame_id)"
                   " WHERE cut = 'end' ORDER BY name, depth");
}

TEST(a_thread_dump_shows_the_waits_of_a_deadlock)
{
    assert_text(dump_of_two_threads("Found one Java-level deadlock:\n\"clerk\":\n"),
                "clerk,[monitor shop.Ledger],\nclerk,shop.App.debit,94\n"
                "porter,[park a.Lock$NonfairSync],\nporter,shop.App.credit,80");
    assert_text(dump_of_two_threads(""), "");
}

TEST(thresholds_are_in_the_metadata)
{
    struct jfr_writer *w = new_jfr(8);
    jfr_setting(w, "jdk.ThreadPark", "enabled", "true");
    jfr_setting(w, "jdk.ThreadPark", "threshold", "1 ms");
    jfr_setting(w, "jdk.SocketRead", "enabled", "true");
    jfr_setting(w, "jdk.SocketRead", "threshold", "20 ms");
    jfr_setting(w, "jdk.SocketRead", "throttle", "100/s");
    jfr_setting(w, "jdk.FileRead", "enabled", "false");
    assert_sql(save_jfr(w), "SELECT key, value FROM metadata ORDER BY key",
               "threshold:jdk.FileRead,off\nthreshold:jdk.SocketRead,20 ms and at most 100/s\n"
               "threshold:jdk.ThreadPark,1 ms");
}

TEST(samples_allocations_and_counters)
{
    struct jfr_writer *w = with_clerk(new_jfr(9));
    int asleep = jfr_constant(w, "jdk.types.ThreadState", "name=STATE_SLEEPING");
    jfr_event(w, "jdk.ExecutionSample", 1, 0, 0, "sampledThread=1");
    jfr_event(w, "profiler.WallClockSample", 2, 0, 0,
              textf("sampledThread=1|samples=7|state=%d", asleep));
    jfr_event(w, "jdk.ObjectAllocationInNewTLAB", 3, 0, 1, "allocationSize=16|tlabSize=4096");
    jfr_event(w, "jdk.GarbageCollection", 4, 9, 1, "sumOfPauses=2000000");
    jfr_event(w, "jdk.GCHeapSummary", 5, 0, 0, "when=After GC|heapUsed=500");
    jfr_event(w, "jdk.CPULoad", 6, 0, 0, "jvmUser=0.25|jvmSystem=0.125|machineTotal=0.5");
    assert_sql(save_jfr(w), "SELECT source, weight, thread_state FROM samples",
               "cpu,1,\nwall,7,blocked");
    assert_sql("app.jfr", "SELECT name, value FROM counters ORDER BY name",
               "cpu_pct,38\nheap_live_bytes,500\nmachine_cpu_pct,50");
    const char *both = "SELECT estimated_bytes, dur_ns FROM allocations, gc_pauses";
    assert_sql("app.jfr", both, "4096,2000000");

    /* The more exact events replace the others. */
    jfr_event(w, "jdk.ObjectAllocationSample", 7, 0, 1, "weight=900");
    assert_sql(save_jfr(with_pause(w, 3)), both, "900,3000000");
}

TEST(chunks_of_one_jvm_are_one_process_though_their_keys_differ)
{
    struct jfr_writer *first = with_clerk(new_jfr(10)), *second = with_clerk(next_jfr(first));
    jfr_event(first, "jdk.ThreadPark", 10, 5, 1, textf("parkedClass=%d", jfr_class(first, "A")));
    jfr_event(second, "jdk.ThreadPark", -20, 50, 1,
              textf("parkedClass=%d", jfr_class(second, "B")));
    assert_sql(SAVE_CHUNKS("app.jfr", jfr_chunk(first), jfr_chunk(second)), WAITS,
               "10,5.0,[park A]\n980,50.0,[park B]");
    assert_sql("app.jfr", "SELECT count(*) FROM processes, tasks", "1");
}

TEST(concatenated_files_of_two_jvms_are_two_processes)
{
    struct jfr_writer *first = with_pause(new_jfr(11), 1), *other = new_jfr(12);
    other->wall_ns += SECOND / 2;
    other->ticks = 60 * SECOND;
    assert_sql(SAVE_CHUNKS("app.jfr", jfr_chunk(first), jfr_chunk(with_pause(other, 2))), PAUSES,
               "1,1\n2,2");
}

TEST(a_chunk_that_async_profiler_appends_is_of_the_same_process)
{
    struct jfr_writer *jvm = with_pause(new_jfr(13), 1), *profiler = with_clerk(new_jfr(14));
    profiler->wall_ns += 200 * MILLISECOND;
    profiler->ticks = 9000 * SECOND;
    jfr_event(profiler, "profiler.WallClockSample", 30, 0, 0, "sampledThread=1|samples=1");
    assert_sql(SAVE_CHUNKS("app.jfr", jfr_chunk(jvm), jfr_chunk(profiler)),
               "SELECT count(*), max(ts_ns) FROM processes, samples", "1,230000000");
}

TEST(a_repository_is_one_process_and_its_open_chunk_may_be_empty)
{
    struct jfr_writer *first = with_pause(new_jfr(15), 1), *second = with_pause(next_jfr(first), 2);
    SAVE_CHUNKS("repo/2026_01_02_03_04_05.jfr", jfr_chunk(first));
    SAVE_CHUNKS("repo/2026_01_02_03_04_06.jfr", jfr_chunk(second));
    write_text("repo/2026_01_02_03_04_07.jfr", "");
    write_text("repo/2026_01_02_03_04_07.part", "");
    assert_sql("repo", PAUSES, "1,1\n1,2");
    assert_sql("repo", PROBLEMS, "");
    write_text("repo/dump.jfr", "");
    assert_sql("repo", PROBLEMS, "unreadable");
}

TEST(a_chunk_that_two_dumps_share_counts_once)
{
    struct jfr_writer *first = with_pause(new_jfr(16), 1), *second = with_pause(next_jfr(first), 2);
    const struct buf *a = jfr_chunk(first), *b = jfr_chunk(with_pause(second, 3));
    SAVE_CHUNKS("early.jfr", a);
    SAVE_CHUNKS("late.jfr", a, b);
    SAVE_CHUNKS("lost.jfr", a, copy_of(b, b->length - 1));
    SAVE_CHUNKS("twice.jfr", a, b, a, b);
    for (const char *const *inputs = ARGS("early.jfr late.jfr", "late.jfr lost.jfr", "twice.jfr");
         *inputs; inputs++) {
        assert_sql(*inputs, PAUSES, "1,1\n1,2\n1,3");
        assert_contains(rows_of(*inputs, PROBLEMS), "duplicate");
    }
}

TEST(a_chunk_that_was_copied_again_as_it_grew_counts_once)
{
    struct jfr_writer *w = with_pause(new_jfr(17), 1);
    w->is_unfinished = true;
    const struct buf *early = jfr_chunk(w), *late = jfr_chunk(with_pause(w, 2));
    assert_sql(SAVE_CHUNKS("up.jfr", early, late), PAUSES, "1,1\n1,2");
    assert_sql(SAVE_CHUNKS("down.jfr", late, early), PAUSES, "1,1\n1,2");
    assert_sql(textf("%s %s", SAVE_CHUNKS("a.jfr", early), SAVE_CHUNKS("b.jfr", late)), PAUSES,
               "1,1\n1,2");
}

TEST(an_unfinished_chunk_is_read_up_to_its_last_flush)
{
    struct jfr_writer *w = with_pause(new_jfr(18), 1);
    w->is_unfinished = true;
    const struct buf *flushed = jfr_chunk(w);
    buf_truncate(w->records, 0);
    assert_sql(SAVE_CHUNKS("app.jfr", flushed, with_pause(w, 2)->records), PAUSES, "1,1");
    assert_sql("app.jfr", PROBLEMS, "unclean_seal");
}

TEST(a_chunk_cut_before_its_metadata_leaves_the_others)
{
    struct jfr_writer *first = with_pause(new_jfr(19), 1), *second = with_pause(next_jfr(first), 2);
    second->has_metadata_last = true;
    const struct buf *last = jfr_chunk(second);
    assert_sql(SAVE_CHUNKS("app.jfr", jfr_chunk(first), copy_of(last, last->length - 1)), PAUSES,
               "1,1");
    assert_contains(rows_of("app.jfr", "SELECT message FROM problems"), "ends before its metadata");
}

TEST(damage_is_told_and_the_next_chunk_is_read)
{
    enum { TICKS_A_SECOND = 56, FIRST_RECORD = 68 };
    const struct {
        size_t offset;
        const char *bytes, *message;
    } cases[] = {{TICKS_A_SECOND, "\xff", "has no header"},
                 {FIRST_RECORD, "\x01", "has a record of a wrong size"},
                 {FIRST_RECORD + 8, "\x01", "has no readable metadata"}};
    struct jfr_writer *first = with_pause(new_jfr(20), 1), *second = with_pause(next_jfr(first), 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct buf *sound = jfr_chunk(first);
        struct buf *damaged = copy_of(sound, sound->length);
        damaged->data[cases[i].offset] = *cases[i].bytes;
        assert_sql(SAVE_CHUNKS("app.jfr", damaged, jfr_chunk(second)), PAUSES, "1,2");
        assert_contains(rows_of("app.jfr", "SELECT message FROM problems WHERE kind = 'corrupt'"),
                        cases[i].message);
    }
}

TEST(an_event_that_does_not_decode_is_skipped_alone)
{
    struct jfr_writer *w = new_jfr(21);
    jfr_declare_event(w, "shop.Note", "text:java.lang.String list:int[]");
    jfr_declare(w, "shop.Loop", "inner:shop.Loop");
    jfr_declare_event(w, "shop.Endless", "loop:shop.Loop");
    jfr_event(w, "shop.Note", 1, 0, 0, "text=#09");
    jfr_event(w, "shop.Note", 2, 0, 0, "list=#ffffffffffffffff7f");
    jfr_event(w, "shop.Endless", 3, 0, 0, "");
    jfr_event(w, "shop.Note", 4, 0, 0, "text=sound");
    jfr_event(w, "jdk.DataLoss", 5, 0, 0, "amount=64");
    assert_sql(save_jfr(w), "SELECT fields ->> 'text' FROM events", "sound");
    assert_sql("app.jfr", "SELECT kind, count FROM problems ORDER BY 1", "corrupt,3\ndata_loss,1");
}

TEST(constants_that_name_each_other_have_no_name)
{
    struct jfr_writer *w = new_jfr(22);
    jfr_declare(w, "shop.Alias", "name:*shop.Alias");
    jfr_declare_event(w, "shop.Note", "alias:*shop.Alias");
    jfr_constant(w, "shop.Alias", "name=102");
    jfr_constant(w, "shop.Alias", "name=101");
    jfr_event(w, "shop.Note", 1, 0, 0, "alias=101");
    assert_sql(save_jfr(w), "SELECT fields -> 'alias' FROM events", "null");
}

/* A sample looks at its state's name, and keeps nothing of it. */
static void refuse_many_uses_of(const char *state)
{
    struct jfr_writer *w = new_jfr(23);
    jfr_declare(w, "jdk.types.ThreadState", "name:java.lang.String padding:byte[]");
    int key = jfr_constant(w, "jdk.types.ThreadState", state);
    jfr_constant(w, "java.lang.String", textf("%500000s", ""));
    for (int i = 0; i < 5000; i++)
        jfr_event(w, "jdk.ExecutionSample", 1, 0, 0, textf("state=%d", key));
    assert_refused(analyze(save_jfr(w)), STATUS_IO, "of repeated text");
}

TEST(a_huge_constant_that_many_events_use_is_refused)
{
    refuse_many_uses_of("name=#0266");
    refuse_many_uses_of(textf("padding=#808004%0131072d", 0));
}

TEST(other_formats_are_refused_by_name)
{
    assert_refused(analyze(write_bytes("8.jfr", "FLR\0\0\0\0\11", 8)), STATUS_IO,
                   "format 0.9, from Oracle's JDK 7 or 8");
    assert_refused(analyze(write_bytes("9.jfr", "FLR\0\0\1\0\0", 8)), STATUS_IO,
                   "format 1.0, from JDK 9 or 10");
    assert_refused(analyze(write_bytes("new.jfr", "FLR\0\0\3\0\0", 8)), STATUS_IO, "upgrade t9");
}

static bool holds(const char *path, const char *text)
{
    const char *script = textf("gzip -dcf <%s | grep -qa %s", path, text);
    assert_true(read_file(path)->length > 0);
    return run_program(NULL, ARGS("sh", "-c", script)).status == 0;
}

TEST(the_environment_properties_and_command_lines_reach_no_output)
{
    struct jfr_writer *w = with_clerk(new_jfr(24));
    int stack = jfr_stack(w, "shop/App.main:7");
    jfr_event(w, "jdk.ThreadSleep", 10, 30, 1, textf("stackTrace=%d", stack));
    jfr_event(w, "jdk.ExecutionSample", 50, 0, 0, textf("sampledThread=1|stackTrace=%d", stack));
    jfr_event(w, "jdk.InitialEnvironmentVariable", 1, 0, 1, "key=COLOUR|value=mauve");
    jfr_event(w, "jdk.InitialSystemProperty", 1, 0, 1, "key=colour|value=mauve");
    jfr_event(w, "jdk.SystemProcess", 1, 0, 1, "pid=9|commandLine=paint mauve");
    jfr_event(w, "jdk.ProcessStart", 1, 5, 1, "command=paint mauve");
    jfr_event(w, "jdk.JVMInformation", 1, 0, 1,
              "pid=77|jvmVersion=21|jvmArguments=-Dcolour=mauve|javaArguments=App mauve");
    assert_true(holds(save_jfr(w), "mauve"));
    assert_sql("app.jfr", "SELECT pid FROM processes", "77");
    const char *const *commands =
        ARGS("analyze --verbose", "analyze --format json", "analyze --format html",
             "export --format perfetto", "export --format pprof", "export --format folded",
             "export --format svg", "import", "fleet");
    for (int i = 0; commands[i]; i++) {
        note_case("%s", commands[i]);
        const char *path = textf("out%d", i);
        output_of(run_t9(NULL, (const char *const[]){NULL},
                         textf("%s app.jfr -o %s", commands[i], path)));
        assert_false(holds(path, "mauve"));
    }
}

TEST(a_warm_server_that_starts_no_thread_has_no_leak)
{
    struct jfr_writer *w = with_clerk(new_jfr(10));
    jfr_setting(w, "jdk.ThreadStart", "enabled", "true");
    jfr_setting(w, "jdk.ThreadEnd", "enabled", "true");
    jfr_event(w, "jdk.ThreadSleep", 10, 30, 1, "");
    assert_metric(report_of(save_jfr(w)), "tasks.leaking_sites", "0");
}

TEST(a_pool_without_known_holders_names_each_line_that_queued)
{
    struct jfr_writer *w = with_clerk(new_jfr(11));
    const char *borrow = "org/apache/commons/pool2/impl/GenericObjectPool.borrowObject:1";
    int stacks[] = {jfr_stack(w, textf("%s shop/App.cart:19", borrow)),
                    jfr_stack(w, textf("%s shop/App.profile:29", borrow))};
    int condition = jfr_class(w, "a/Condition");
    for (int i = 0; i < 10; i++)
        jfr_event(w, "jdk.ThreadPark", 10 + 90 * i, 50 + 30 * (i % 2), 1,
                  textf("stackTrace=%d|parkedClass=%d", stacks[i % 2], condition));
    const char *report = report_of(save_jfr(w));
    assert_contains(json_at(report, "$.findings[0].place"), "App.java:29");
    assert_contains(json_at(report, "$.findings[0].message"), "also queued at shop.App.cart");
}

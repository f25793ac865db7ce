/* Go traces at their edges: what began before them, what never ends, and what comes twice. */
#include "support/go_trace.h"

#define MS_OF(column) "CAST(round(" column " / 1e6) AS INT)"

static struct go_trace begin(void)
{
    struct go_trace t = new_go_trace(26);
    go_running(&t, 0, 0, 1);
    return t;
}

TEST(only_goroutines_that_run_nothing_of_the_program_are_internal)
{
    const char *const cases[][3] = {
        {"runtime.gopark", "runtime.bgsweep", "runtime.bgsweep,1"},
        {"runtime.gopark", "runtime.runFinalizers", "runtime.runFinalizers,1"},
        {"main.flush", "runtime.runFinalizers", "main.flush,0"},
        {"main.Callback", "runtime.cgocallback", "main.Callback,0"},
        {"main.work", "runtime/pprof.Do", "runtime/pprof.Do,0"},
        {"runtime.gopark", "runtime.corostart", "runtime.corostart,0"},
        {"time.Sleep", "runtime/pprof.profileWriter", "runtime/pprof.profileWriter,1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct go_trace t = begin();
        go_event(&t, 1, GO_CREATE, 2, go_stack(&t, cases[i][1]), 0);
        go_event(&t, 2, GO_BLOCK, 0, go_stack(&t, "runtime.gopark", "runtime.doInit1"));
        go_event(&t, 3, GO_START, 2, 1);
        go_event(&t, 4, GO_BLOCK, 0, go_stack(&t, cases[i][0], cases[i][1]));
        assert_sql(save_go_trace(&t), "SELECT name, is_internal FROM tasks",
                   textf("runtime.doInit1,0\n%s", cases[i][2]));
    }
}

TEST(a_wake_ends_the_last_wait_although_no_run_follows)
{
    struct go_trace t = begin();
    go_event(&t, 1, GO_BLOCK, go_string(&t, "sync"), go_stack(&t, "sync.(*Mutex).Lock", "main.a"));
    go_running(&t, 0, 1, 2);
    go_event(&t, 3, GO_UNBLOCK, 1, 1, 0);
    go_event(&t, 900, GO_DESTROY);
    const char *query = "SELECT " MS_OF("dur_ns") ", cut IS NULL, waker_task_id FROM waits";
    assert_sql(save_go_trace(&t), query, "2,1,2");
    assert_lacks(report_of("trace"), "\"hang\"");
    output_of(T9("import", "trace", "-o", "saved.db"));
    output_of(T9("import", "saved.db", "-o", "again.db"));
    assert_sql("again.db", query, "2,1,2");
}

/* A capital letter begins the region of that name, and a small one ends it, 1 ms apart. */
static const char *trace_of_regions(const char *steps)
{
    struct go_trace t = begin();
    for (int i = 0; steps[i]; i++)
        go_event(&t, i, steps[i] < 'a' ? GO_REGION : GO_REGION_END, 0,
                 go_string(&t, textf("%c", steps[i] | ' ')), 0);
    return save_go_trace(&t);
}

TEST(an_end_belongs_to_the_region_of_its_name)
{
    const char *query = "SELECT group_concat(name || ifnull(" MS_OF(
        "dur_ns") ", '?') ||"
                  " ifnull('<' || enclosing_id, ''), ' ') FROM spans";
    assert_sql(trace_of_regions("ABbba"), query, "a4 b1<1");
    assert_sql(trace_of_regions("ABaxb"), query, "a2 b3<1");
    assert_sql(trace_of_regions("ABaAa"), query, "a2 b?<1 a1");
    assert_sql("trace", "SELECT kind, count FROM problems", "unpaired_region,1");
    assert_sql(trace_of_regions("AAaa"), query, "a3 a1<1");
}

TEST(each_region_of_a_task_is_its_child)
{
    struct go_trace t = begin();
    uint64_t step = go_string(&t, "step");
    go_event(&t, 1, GO_REGION, 0, go_string(&t, "batch"), 0);
    go_event(&t, 2, GO_TASK, 7, 0, go_string(&t, "job"), 0);
    for (int now = 3; now < 7; now++)
        go_event(&t, now, now % 2 ? GO_REGION : GO_REGION_END, 7, step, 0);
    assert_sql(save_go_trace(&t), "SELECT parent_id FROM spans WHERE name = 'step'", "2\n2");
}

TEST(a_p_that_removes_itself_is_not_idle_until_it_comes_back)
{
    struct go_trace t = new_go_trace(26);
    go_running(&t, 0, 1, 1);
    go_event(&t, 0, GO_PROCS, 2, 0);
    go_event(&t, 10, GO_PROCS, 1, 0);
    go_event(&t, 10, GO_STOP, 0, 0);
    go_event(&t, 10, GO_PROC_STOP);
    go_running(&t, 0, 0, 2);
    go_event(&t, 70, GO_PROCS, 2, 0);
    go_event(&t, 90, GO_DESTROY);
    assert_sql(save_go_trace(&t),
               "SELECT " MS_OF("observed_ns") ", " MS_OF("parked_ns") " FROM workers",
               "90,0\n10,0\n20,20");
}

TEST(each_call_from_c_is_a_task_although_its_id_is_reused)
{
    struct go_trace t = begin();
    go_thread(&t, 5);
    for (int now = 10; now < 40; now += 10) {
        go_event(&t, now, GO_CREATE_IN_SYSCALL, 17);
        go_event(&t, now + 2, GO_DESTROY_IN_SYSCALL);
    }
    assert_sql(save_go_trace(&t),
               "SELECT recorded_id, " MS_OF("(end_ns - spawn_ns)") " FROM tasks WHERE end_ns",
               "17,2\n17,2\n17,2");
}

TEST(a_system_call_that_is_under_way_at_the_start_has_its_reason)
{
    struct go_trace t = begin();
    go_event(&t, 1, GO_DESTROY);
    go_event(&t, 9, GO_START, 2, 1);
    go_event(&t, 10, GO_DESTROY);
    go_thread(&t, 5);
    go_event(&t, 8, GO_STATUS, 2, 5, G_SYSCALL);
    go_event(&t, 8, GO_SYSCALL_END_BLOCKED);
    assert_sql(save_go_trace(&t), "SELECT cut, reason, " MS_OF("dur_ns") " FROM waits",
               "start,syscall,8");
}

/* In each generation, goroutine 1 starts one more. */
static void write_snapshot(const char *path, int first, int last)
{
    struct go_trace t = new_go_trace(26);
    for (t.generation = first; t.generation <= last; go_end_generation(&t)) {
        go_running(&t, 100 * t.generation, 0, 1);
        go_event(&t, 100 * t.generation + 50, GO_CREATE, 10 + (uint64_t)t.generation, 0, 0);
    }
    write_bytes(path, t.file->data, t.file->length);
}

TEST(snapshots_that_overlap_count_each_generation_once)
{
    const int cases[][4] = {{1, 3, 2, 4}, {3, 4, 1, 3}, {2, 3, 1, 4}, {1, 4, 2, 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_snapshot("a.trace", cases[i][0], cases[i][1]);
        write_snapshot("b.trace", cases[i][2], cases[i][3]);
        assert_sql(".", "SELECT recorded_id FROM tasks WHERE spawn_ns ORDER BY 1",
                   "11\n12\n13\n14");
        assert_sql(".", "SELECT DISTINCT kind FROM problems", "duplicate");
    }
}

TEST(blocked_time_is_a_tree_of_the_waits)
{
    struct go_trace t = begin();
    go_event(&t, 1, GO_BLOCK, 0, go_stack(&t, "time.Sleep", "main.nap"));
    go_event(&t, 8, GO_UNBLOCK, 1, 1, 0);
    go_event(&t, 8, GO_START, 1, 2);
    assert_text(
        output_of(T9("export", "--format", "folded", "--source", "blocked", save_go_trace(&t))),
        "main.nap;time.Sleep 7000000\n");
}

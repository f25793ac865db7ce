/* Files that look like one process's, by boot id or by number, and may not be. */
#include "support/test.h"

#define PROCESSES "SELECT process_id FROM inputs ORDER BY path"
#define WALL_NS (SECOND * 1900000000)

/* 10 ms of one worker, whose thread has used `cpu_ms` as they begin. */
static struct trace *stint(int ms, int tid, int cpu_ms)
{
    struct trace *t = new_trace();
    trace_unpark_on(t, MS(ms), 0, tid, MS(cpu_ms), -1);
    trace_poll(t, MS(ms + 1), MS(ms + 9), 0, 1);
    trace_park_on(t, MS(ms + 10), 0, tid, MS(cpu_ms + 8));
    return t;
}

static struct trace *booted(int ms)
{
    struct trace *t = new_trace();
    trace_metadata(t, "boot_id", "qmxz-1");
    trace_poll(t, MS(ms), MS(ms + 10), 0, 1);
    return t;
}

static struct trace *with(struct trace *t, const char *key, const char *value)
{
    trace_metadata(t, key, value);
    return t;
}

static struct trace *synced(int ms, int64_t offset_ns)
{
    struct trace *t = booted(ms);
    trace_clock_sync(t, MS(ms), MS(ms) + WALL_NS + offset_ns);
    return t;
}

TEST(new_threads_show_a_restart_however_quick)
{
    save_as(stint(10, 500, 1), "d/trace.0.bin");
    save_as(stint(30, 500, 9), "d/trace.1.bin");
    save_as(stint(50, 600, 20), "d/trace.2.bin");
    assert_sql("d", PROCESSES, "1\n1\n2");
}

TEST(a_cpu_clock_that_runs_back_shows_a_restart_with_the_same_thread_ids)
{
    save_as(stint(10, 7, 1), "d/trace.0.bin");
    save_as(stint(30, 7, 1), "d/trace.1.bin");
    assert_sql("d", PROCESSES, "1\n2");
}

TEST(a_worker_handed_over_between_segments_is_no_restart)
{
    struct trace *t = stint(10, 500, 1);
    trace_poll_start(t, MS(25), 0, 2, DEFAULT_LOC);
    save_as(t, "d/trace.0.bin");
    t = stint(30, 600, 0);
    trace_poll_end(t, MS(60), 0);
    save_as(t, "d/trace.1.bin");
    assert_sql("d", PROCESSES, "1\n1");
}

TEST(without_threads_to_go_by_a_silent_recorder_shows_a_restart)
{
    static const int starts_ms[] = {10, 20, 5000};
    for (int i = 0; i < 3; i++) {
        struct trace *t = new_trace();
        TRACE_EVENT(t, "QueueSampleEvent", MS(starts_ms[i]), F_INT("global_queue", 0));
        save_as(t, textf("d/trace.%d.bin", i));
    }
    assert_sql("d", PROCESSES, "1\n1\n2");
}

TEST(a_host_or_service_parts_files_that_share_a_boot_id)
{
    static const char *const keys[] = {"instance_path", "service_name", "service", "host",
                                       "cpu.profile.machine_hostname"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        note_case("%s", keys[i]);
        save_as(with(booted(10), keys[i], "red"), "d/a.bin");
        save_as(with(booted(20), keys[i], "blue"), "d/b.bin");
        save_as(with(booted(30), keys[i], "red"), "d/c.bin");
        assert_sql("d", PROCESSES, "1\n2\n1");
    }
}

TEST(a_file_that_names_no_host_joins_one_that_does)
{
    save_as(booted(10), "d/trace.0.bin");
    save_as(with(booted(20), "host", "red"), "d/trace.1.bin");
    assert_sql("d", PROCESSES, "1\n1");
}

TEST(two_hosts_in_one_file_stay_apart)
{
    struct trace *t = new_trace();
    for (int i = 0; i < 2; i++) {
        TRACE_EVENT(t, "SegmentMetadataEvent", 0,
                    F_STRING_MAP("entries", "boot_id", "qmxz-1", "host", i ? "red" : "blue"));
        trace_poll(t, MS(1 + 5 * i), MS(2 + 5 * i), 0, 1);
    }
    assert_sql(save(t), "SELECT process_id FROM polls", "1\n2");
}

TEST(a_poll_of_one_run_spawns_nothing_in_the_next)
{
    struct trace *t = booted(1);
    trace_poll_start(t, MS(20), 0, 1, DEFAULT_LOC);
    trace_metadata(t, "boot_id", "abcd-2");
    trace_spawn(t, MS(30), 7, DEFAULT_LOC);
    assert_sql(save(t), "SELECT process_id, spawn_worker_id FROM tasks WHERE spawn_ns", "2,");
}

TEST(the_path_of_an_s3_copy_parts_services_and_instances)
{
    static const char *const layouts[][2] = {
        {"2031-02-03/0959/", "/host"},
        {"2031-02-03/0959/cart/", "/qmxz-1"},
        {"date=2031-02-03/service=", "/time=0959/instance=h/boot=qmxz-1"},
        {"date=2031-02-03/service=c/time=0959/instance=", "/boot=qmxz-1"},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        note_case("layout %zu", i);
        for (int number = 0; number < 3; number++) {
            struct trace *t = new_trace();
            trace_poll(t, MS(10 + number), MS(11 + number), 0, 1);
            save_as(t, textf("%zu/%s%s%s/19-%d.bin", i, layouts[i][0], number == 1 ? "red" : "blue",
                             layouts[i][1], number));
        }
        assert_sql(textf("%zu", i), PROCESSES, "1\n1\n2");
    }
}

TEST(two_runs_that_share_a_boot_id_each_keep_their_own_segments)
{
    save_as(booted(10), "a/trace.0.bin");
    save_as(booted(22), "a/trace.1.bin");
    save_as(booted(11), "b/trace.0.bin");
    save_as(booted(21), "b/trace.1.bin");
    assert_sql("a b", PROCESSES, "1\n1\n2\n2");
}

TEST(another_machines_clock_parts_files_that_share_a_boot_id)
{
    save_as(synced(10, 0), "d/trace.0.bin");
    save_as(synced(90010, -90 * SECOND), "d/trace.1.bin");
    assert_sql("d", PROCESSES, "1\n2");
}

TEST(setting_the_wall_clock_does_not_part_a_process)
{
    save_as(synced(10, 0), "d/trace.0.bin");
    save_as(synced(20, 90 * SECOND), "d/trace.1.bin");
    assert_sql("d", PROCESSES, "1\n1");
}

/* Which files make one process, and what their ids mean. */
#include "support/test.h"

#define POLLS "SELECT process_id, dur_ns FROM polls ORDER BY poll_id"
#define PROCESS_COUNT "SELECT count(*) FROM processes"

/* A task spawned at `ms` and polled for the next millisecond. */
static struct trace *segment(const char *boot_id, int ms, int64_t task)
{
    struct trace *t = new_trace();
    if (boot_id)
        trace_metadata(t, "boot_id", boot_id);
    trace_spawn(t, MS(ms), task, DEFAULT_LOC);
    trace_poll(t, MS(ms), MS(ms + 1), 0, task);
    return t;
}

/* A poll of 5 ms starts in the first file and ends in the second. */
static void split_poll(const char *first, const char *second)
{
    struct trace *t = segment(NULL, 1, 1);
    trace_poll_start(t, MS(3), 0, 2, DEFAULT_LOC);
    save_as(t, first);
    t = new_trace();
    trace_poll_end(t, MS(8), 0);
    trace_poll(t, MS(9), MS(11), 0, 3);
    save_as(t, second);
}

TEST(a_poll_may_end_in_the_next_segment)
{
    split_poll("d/trace.99.bin.gz", "d/trace.100.bin.active");
    assert_sql("d", POLLS, "1,1000000\n1,5000000\n1,2000000");
}

TEST(argument_order_never_matters)
{
    split_poll("trace.1.bin", "trace.2.bin");
    save_as(segment(NULL, 50, 1), "other.bin");
    assert_text(report_of("trace.2.bin other.bin trace.1.bin"),
                report_of("other.bin trace.1.bin trace.2.bin"));
}

TEST(batches_are_sorted_by_time_before_pairing)
{
    struct trace *t = new_trace();
    trace_poll_end(t, MS(4), 0);
    trace_batch(t);
    trace_poll_start(t, MS(1), 0, 1, DEFAULT_LOC);
    assert_sql(save(t), POLLS, "1,3000000");
}

TEST(nothing_is_paired_across_a_missing_segment)
{
    struct trace *t = segment("boot", 1, 1);
    trace_poll_start(t, MS(3), 0, 2, DEFAULT_LOC);
    save_as(t, "d/trace.4.bin");
    t = segment("boot", 901, 3);
    trace_poll_end(t, MS(900), 0);
    save_as(t, "d/trace.7.bin");
    assert_sql("d", POLLS, "1,1000000\n1,1000000");
    assert_sql("d", "SELECT count FROM problems WHERE kind = 'missing_segment'", "2");
}

TEST(without_a_boot_id_a_skipped_number_starts_a_process)
{
    split_poll("d/trace.1.bin", "d/trace.3.bin");
    assert_sql("d", POLLS, "1,1000000\n2,2000000");
}

TEST(without_a_boot_id_directories_stay_apart)
{
    split_poll("a/trace.1.bin", "b/trace.2.bin");
    assert_sql("a b", POLLS, "1,1000000\n2,2000000");
}

TEST(a_boot_id_joins_files_whatever_their_names)
{
    save_as(segment("same", 1, 1), "a/monday.bin");
    save_as(segment("same", 5, 2), "b/tuesday.bin");
    assert_sql("a b", PROCESS_COUNT, "1");
}

TEST(different_boot_ids_part_consecutive_segments)
{
    save_as(segment("one", 1, 1), "d/trace.1.bin");
    save_as(segment("two", 5, 2), "d/trace.2.bin");
    assert_sql("d", PROCESS_COUNT, "2");
}

TEST(a_process_spreads_over_the_directories_of_an_s3_copy)
{
    split_poll("s3/2031-02-03/0959/cart/host/kqzw/1927879140-6.bin.gz",
               "s3/2031-02-03/1000/cart/host/kqzw/1927879200-7.bin.gz");
    save_as(segment(NULL, 20, 9), "s3/2031-02-03/1000/cart/host/mmmm/1927879200-8.bin.gz");
    assert_sql("s3", POLLS, "1,1000000\n1,5000000\n1,2000000\n2,1000000");
}

TEST(a_process_spreads_over_the_partitions_of_an_s3_copy)
{
    split_poll("s3/version=1/date=2031-02-03/service=c/time=0959/instance=h/boot=k/19-6.bin.gz",
               "s3/version=1/date=2031-02-03/service=c/time=1000/instance=h/boot=k/20-7.bin.gz");
    assert_sql("s3", POLLS, "1,1000000\n1,5000000\n1,2000000");
}

TEST(a_task_spawned_twice_shows_a_restart)
{
    save_as(segment(NULL, 1, 1), "d/trace.1.bin");
    save_as(segment(NULL, 5, 2), "d/trace.2.bin");
    save_as(segment(NULL, 9, 1), "d/trace.3.bin");
    assert_sql("d", "SELECT process_id FROM inputs ORDER BY path", "1\n1\n2");
}

TEST(a_copy_of_a_segment_counts_once)
{
    struct trace *t = segment(NULL, 1, 1);
    save_as(t, "d/trace.1.bin");
    save_as(t, "d/trace.1.bin.gz");
    save_as(segment(NULL, 5, 2), "d/trace.2.bin");
    assert_sql("d", POLLS, "1,1000000\n1,1000000");
    assert_sql("d", "SELECT kind FROM problems", "duplicate");
}

TEST(two_runs_in_one_file_stay_apart)
{
    struct trace *first = segment("one", 1, 1), *second = segment("two", 5, 1);
    buf_add(&first->bytes, second->bytes.data, second->bytes.length);
    assert_sql(save(first), POLLS, "1,1000000\n2,1000000");
    assert_sql("trace.bin", "SELECT process_id, path FROM inputs", "1,trace.bin\n2,trace.bin");
}

TEST(ids_of_later_processes_are_shifted)
{
    save_as(segment(NULL, 50, 7), "a.bin");
    save_as(segment(NULL, 1, 7), "b.bin");
    assert_sql("a.bin b.bin",
               "SELECT start_ns, task_id > 7, t.recorded_id, worker_id > 0, w.recorded_id"
               " FROM polls JOIN tasks t USING (task_id) JOIN workers w USING (worker_id)"
               " ORDER BY poll_id",
               "1000000,0,7,0,0\n50000000,1,7,1,0");
}

TEST(an_address_means_something_only_in_its_process)
{
    struct trace *a = new_trace(), *b = new_trace();
    trace_sample(a, MS(1), ON_CPU, 0, STACK(CODE("red::run", "src/red.rs", 1)));
    trace_sample(b, MS(2), ON_CPU, 0, STACK(CODE("blue::run", "src/blue.rs", 1)));
    save_as(a, "a.bin");
    save_as(b, "b.bin");
    assert_sql("a.bin b.bin", "SELECT count(DISTINCT address) FROM frames", "1");
    assert_sql("a.bin b.bin", "SELECT process_id, symbol FROM sample_frames ORDER BY 1",
               "1,red::run\n2,blue::run");
}

TEST(symbols_metadata_and_clock_syncs_do_not_stretch_a_process)
{
    struct trace *t = new_trace();
    trace_clock_sync(t, MS(1), MS(5001));
    trace_metadata(t, "note", "early");
    trace_sample(t, MS(10), ON_CPU, 0, STACK(LIBC("memcpy")));
    trace_mark(t, MS(30));
    trace_clock_sync(t, MS(90), MS(5090));
    assert_sql(save(t), "SELECT start_ns, end_ns, wall_offset_ns FROM processes",
               "10000000,30000000,5000000000");
}

TEST(standard_input_is_read_plain_or_gzipped)
{
    const char *const *args = ARGS("sql", "--format", "csv", "SELECT path, events FROM inputs");
    struct trace *t = segment(NULL, 1, 1);
    assert_text(output_of(run_t9(save(t), args, "-")), "path,events\n'-,3\n");
    assert_text(output_of(run_t9(save_as(t, "t.gz"), args, "-")), "path,events\n'-,3\n");
    assert_refused(analyze("-"), 3, "empty");
}

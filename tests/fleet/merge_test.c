/* t9 fleet: its summaries, how they merge, and the database that holds them. */
#include "support/test.h"

enum { POLLS = 10 };

#define EPOCH 1786736220
#define POLL_COUNT "SELECT sum(count) FROM histograms WHERE measure = 'poll'"
#define FLEET(words) output_of(run_t9(NULL, ARGS("fleet"), words))

/* A minute of a process. Its last poll takes 60 ms. */
static struct trace *segment(int number)
{
    struct trace *t = new_trace();
    int64_t start = MS(1000 + 60000 * number);
    trace_clock_sync(t, start, (EPOCH + 60 * number) * SECOND);
    trace_metadata(t, "boot_id", "abcd-1");
    trace_metadata(t, "app.version", "2.0");
    trace_metadata(t, "db_password", "hunter2hunter2");
    for (int i = 1; i <= POLLS; i++)
        trace_poll(t, start + MS(100 * i), start + MS(100 * i) + (i == POLLS ? MS(60) : US(i)), 0,
                   1);
    return t;
}

static const char *key(const char *root, const char *host, int number)
{
    return textf("%s/date=2026-08-14/service=api/time=19%02d/instance=%s/boot=abcd-1/%d-%d.bin",
                 root, number, host, EPOCH + 60 * number, number);
}

static void upload(const char *root, const char *host, int first, int last)
{
    for (int number = first; number <= last; number++)
        save_as(segment(number), textf("%s.gz", key(root, host, number)));
}

static const char *all_rows(const char *db)
{
    static const char *const names[] = {"runs",       "segments", "files",
                                        "run_labels", "metrics",  "findings",
                                        "histograms", "problems", "request_lines"};
    struct buf *rows = new_buf();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        buf_printf(rows, "%s\n", rows_of(db, textf("SELECT * FROM %s", names[i])));
    return buf_string(rows);
}

TEST(segments_in_several_folders_are_one_process_with_labels)
{
    upload("s3", "eu%2Fweb-1", 0, 2);
    FLEET("s3 -o f.db");
    assert_sql("f.db", "SELECT service, host, boot_id, version, runs FROM processes",
               "api,eu/web-1,abcd-1,2.0,1");
    assert_sql(
        "f.db",
        "SELECT minute_ns / 1000000000, count FROM histograms WHERE measure = 'poll' ORDER BY 1",
        "1786736220,10\n1786736280,10\n1786736340,10");
    assert_sql("f.db", "SELECT lost_ns FROM findings WHERE severity = 'critical' AND effect = 0",
               "180000000");
    assert_sql("f.db", "SELECT value FROM labels WHERE key = 'db_password'", "[masked]");
    assert_lacks(all_rows("f.db"), "hunter2");
}

TEST(metadata_outranks_the_key_and_the_key_gives_a_missing_clock)
{
    struct trace *t = new_trace();
    trace_metadata(t, "service", "billing");
    trace_poll(t, MS(5), MS(6), 0, 1);
    save_as(t, "s3/2026-08-14/1937/api/eu/web-1/wxyz-7/1786736220-0.bin.gz");
    FLEET("s3 -o f.db");
    assert_sql("f.db", "SELECT service, host, boot_id, start_ns / 1000000000 FROM processes",
               "billing,eu/web-1,wxyz-7,1786736220");
}

TEST(a_long_process_is_split_into_runs)
{
    upload("s3", "a", 0, 17);
    FLEET("s3 -o f.db");
    assert_sql("f.db", "SELECT segments FROM runs ORDER BY start_ns", "16\n2");
    assert_sql("f.db", "SELECT count(*) FROM processes", "1");
    assert_sql("f.db", POLL_COUNT, "180");
}

LONG_TEST(rows_depend_on_neither_jobs_nor_the_local_path_nor_when_files_came)
{
    upload("one", "a", 0, 2);
    upload("one", "b", 0, 0);
    FLEET("one -o one.db --origin one=s3://bucket --jobs 3");
    upload("two", "b", 0, 0);
    upload("two", "a", 0, 1);
    FLEET("two -o two.db --origin two=s3://bucket/ --jobs 1");
    upload("two", "a", 2, 2);
    FLEET("two -o two.db --origin two=s3://bucket/");
    assert_text(all_rows("two.db"), all_rows("one.db"));
    assert_sql("one.db", "SELECT count(*) FROM files WHERE path LIKE 's3://bucket/date=%'", "4");
}

TEST(a_finding_about_a_damaged_file_names_its_origin)
{
    const struct buf *whole = read_file(save_as(segment(0), "whole.bin"));
    write_bytes(key("staged", "a", 0), whole->data, whole->length - 31);
    FLEET("staged -o f.db --origin staged=s3://bucket");
    assert_sql("f.db", "SELECT facts ->> 'path' FROM findings WHERE rule = 'damaged_input'",
               key("s3://bucket", "a", 0));
    assert_lacks(all_rows("f.db"), "staged");
}

TEST(a_copy_under_another_path_or_compression_counts_once)
{
    upload("s3", "a", 0, 1);
    save_as(segment(0), key("plain", "a", 0));
    save_as(segment(1), "downloads/renamed.bin");
    FLEET("downloads -o f.db");
    FLEET("s3 -o f.db");
    FLEET("plain downloads -o f.db");
    assert_sql("f.db", POLL_COUNT, "20");
    assert_sql("f.db", "SELECT count(*), (SELECT count(*) FROM files) FROM processes", "1,4");
}

TEST(a_whole_file_replaces_its_cut_copy)
{
    const struct buf *whole = read_file(save_as(segment(0), "whole.bin"));
    write_bytes(key("s3", "a", 0), whole->data, whole->length - 31);
    FLEET("s3 -o f.db");
    write_bytes(key("s3", "a", 0), whole->data, whole->length);
    FLEET("s3 -o f.db");
    assert_sql("f.db", POLL_COUNT, "10");
    assert_sql("f.db", "SELECT count(*) FROM problems WHERE kind = 'truncated'", "0");
}

TEST(new_segments_add_to_a_run_whose_first_files_are_gone)
{
    upload("old", "a", 0, 2);
    upload("new", "a", 2, 3);
    FLEET("old -o f.db --origin old=s3://bucket");
    FLEET("new -o f.db --origin new=s3://bucket");
    assert_sql("f.db", POLL_COUNT, "40");
    assert_sql("f.db", "SELECT sum(value) FROM metrics WHERE name = 'polls.count'", "40");
}

LONG_TEST(overlapping_databases_merge_alike_in_any_order)
{
    upload("a", "h", 0, 2);
    upload("b", "h", 2, 5);
    upload("c", "h", 5, 6);
    FLEET("a -o a.db");
    FLEET("b -o b.db");
    FLEET("c -o c.db");
    FLEET("a.db b.db c.db -o abc.db");
    FLEET("c.db a.db -o ca.db");
    FLEET("b.db -o bca.db");
    FLEET("ca.db bca.db a.db -o bca.db");
    assert_sql("abc.db", POLL_COUNT, "70");
    assert_sql(
        "abc.db",
        "SELECT sum(lost_ns) <= 420000000 FROM findings WHERE severity = 'critical' AND effect = 0",
        "1");
    assert_text(all_rows("bca.db"), all_rows("abc.db"));
}

TEST(quantiles_of_merged_histograms_are_within_one_percent)
{
    for (int host = 1; host <= 2; host++) {
        struct trace *t = new_trace();
        for (int64_t i = 1; i <= 300; i++)
            trace_poll(t, MS(100 * i), MS(100 * i) + i * i * i * host, 0, 1);
        save_as(t, textf("in/%d.bin", host));
    }
    FLEET("in -o f.db");
    for (int percent = 0; percent <= 100; percent += 11) {
        double q = MIN(percent, 100) / 100.0;
        const char *exact = rows_of("in", textf("SELECT quantile(dur_ns, %f) FROM polls", q));
        assert_sql("f.db",
                   textf("SELECT abs(histogram_quantile(histogram_merge(histogram), %f) - %s) * 100"
                         " <= %s FROM histograms WHERE measure = 'poll'",
                         q, exact, exact),
                   "1");
    }
    assert_refused(sql("f.db", "SELECT histogram_quantile(x'0105ff', 0.5)"), 2, "not a histogram");
}

TEST(a_bad_file_is_a_problem_until_it_is_mended)
{
    upload("s3", "a", 0, 3);
    write_text(textf("%s.gz", key("s3", "a", 1)), "not a trace");
    write_bytes(textf("%s.gz", key("s3", "a", 2)), "TRC\0\x7f", 5);
    write_text("s3/README", "a note");
    assert_contains(T9("fleet", "s3", "-o", "f.db").err, "unknown format");
    assert_sql("f.db", "SELECT kind FROM problems WHERE run_id = 0", "unreadable\nfailed");
    assert_sql("f.db", POLL_COUNT, "20");
    assert_refused(T9("fleet", "s3", "--strict"), 3, "damaged input");
    upload("s3", "a", 1, 2);
    FLEET("s3 -o f.db");
    assert_sql("f.db", "SELECT count(*) FROM problems", "0");
    assert_sql("f.db", POLL_COUNT, "40");
}

TEST(a_child_that_fails_loses_neither_its_earlier_runs_nor_the_later_ones)
{
    for (int host = 0; host < 5; host++)
        upload("s3", textf("h%d", host), 0, 0);
    write_bytes(textf("%s.gz", key("s3", "h2", 0)), "TRC\0\x7f", 5);
    assert_contains(T9("fleet", "s3", "-o", "f.db", "--jobs", "1").err, "instance=h2");
    assert_sql("f.db", "SELECT kind FROM problems WHERE run_id = 0", "failed");
    assert_sql("f.db", "SELECT host FROM runs ORDER BY 1", "h0\nh1\nh3\nh4");
}

TEST(the_histograms_of_waits_hold_those_that_no_edge_cuts)
{
    const char *path = project_path("samples/inn/lock.bin.gz");
    const char *expected =
        rows_of(path, "SELECT count(*), sum(dur_ns), max(dur_ns) FROM waits WHERE cut IS NULL");
    FLEET(textf("%s -o f.db", path));
    assert_sql(
        "f.db",
        "SELECT sum(count), sum(total_ns), max(max_ns) FROM histograms WHERE measure = 'wait'",
        expected);
}

TEST(a_run_is_summarized_the_same_after_others_as_alone)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    for (int i = 0; i < 4; i++) {
        struct trace *t = segment(i);
        for (int poll = 0; poll < 3000 * (i % 2); poll++)
            trace_poll(t, MS(9000 + 60000 * i + poll), MS(9000 + 60000 * i + poll) + US(poll % 900),
                       1, 2 + poll % 9);
        trace_metadata(t, "host", names[i]);
        FLEET(textf("%s -o alone.db", save_as(t, textf("in/%s.bin", names[i]))));
    }
    FLEET("in -o together.db --jobs 1");
    assert_sql("together.db", "SELECT count(*) FROM runs", "4");
    assert_text(all_rows("together.db"), all_rows("alone.db"));
}

LONG_TEST(a_run_that_is_killed_can_be_taken_up_again)
{
    for (int host = 0; host < 8; host++)
        upload("s3", textf("h%d", host), 0, 0);
    FLEET("s3 -o whole.db");
    /* The log has its first commit once it is more than a header. */
    run_to_any_end(ARGS("sh", "-c",
                        "\"$T9\" fleet s3 -o f.db --jobs 1 > out & pid=$!;"
                        " until [ -s f.db-wal ] || [ -s out ]; do :; done; kill -9 $pid; wait"));
    assert_sql("f.db", "SELECT count(*) = (SELECT count(*) FROM files) FROM runs", "1");
    FLEET("s3 -o f.db");
    assert_text(all_rows("f.db"), all_rows("whole.db"));
}

TEST(only_a_fleet_database_is_written_to)
{
    const char *trace = save_as(segment(0), "trace.bin");
    output_of(T9("import", trace, "-o", "imported.db"));
    assert_refused(T9("fleet", trace, "-o", "imported.db"), 2, "not a fleet database");
    assert_refused(T9("fleet", trace, "-o", trace), 2, "not a fleet database");
    assert_refused(T9("fleet", trace, "-o", write_text("notes", "mine")), 2,
                   "not a fleet database");
    assert_refused(T9("fleet", trace, "-o", "f.db", "--report", "json=f.db"), 2, "destroy");
    assert_refused(T9("fleet", "imported.db"), 3, "not a database from 't9 fleet'");
    assert_refused(T9("analyze", "f.db"), 3, "a fleet database");
    FLEET("trace.bin -o page.html");
    assert_contains(read_file("page.html")->data, "<html");
}

/* The file is never made again: it stands for those that users have. It holds segments 0 and 1. */
TEST(a_version_1_file_opens_and_knows_its_segments)
{
    output_of(run_program(NULL, ARGS("sh", "-c", "gzip -dc \"$0\" > f.db",
                                     project_path("tests/golden/fleet-1.db.gz"))));
    assert_sql("f.db",
               "SELECT sum(count), histogram_quantile(histogram_merge(histogram), 0.5)"
               " FROM histograms WHERE measure = 'poll'",
               "20,5024");
    upload("s3", "a", 1, 2);
    FLEET("s3 -o f.db");
    assert_sql("f.db", POLL_COUNT, "30");
    assert_sql("f.db", "SELECT count(*) FROM processes", "1");
}

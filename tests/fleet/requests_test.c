/* Requests in a fleet, and the names of files that have no labels of their own. */
#include "support/go_trace.h"
#include "support/jfr_writer.h"

#include <sqlite3.h>

#define LABELS "SELECT DISTINCT service, host, version FROM processes ORDER BY 1, 2"

static void copy_sample(const char *sample, const char *path)
{
    const struct buf *trace = read_file(sample_recording(sample));
    write_bytes(path, trace->data, trace->length);
}

static void summarize(const char *input)
{
    output_of(T9("fleet", input, "-o", "f.db"));
}

static const char *report(const char *input)
{
    return output_of(T9("fleet", input, "--format", "json"));
}

static const char *group_fact(const char *json, const char *name)
{
    return json_query(json,
                      textf("SELECT value ->> '$.facts.%s' FROM json_each(:json, '$.findings')"
                            " WHERE value ->> 'rule' = 'group_worse'",
                            name));
}

static const char *run_printed(const char *command)
{
    return output_of(run_program(NULL, ARGS("sh", "-c", textf("\"$T9\" %s", command + 3))));
}

TEST(the_lines_of_a_kind_add_up_to_its_time)
{
    summarize(sample_recording("depot/pool.trace.gz"));
    assert_sql("f.db",
               "SELECT line, max(total_ns) > 0 FROM request_lines WHERE kind = 'main.stock'",
               textf("%d,1", planted_line("depot/main.go", "pool")));
    assert_sql("f.db",
               "SELECT kind, max(requests), sum(total_ns) FROM request_lines GROUP BY 1 ORDER BY 1",
               rows_of(sample_recording("depot/pool.trace.gz"),
                       "SELECT kind, requests, total_ns FROM request_kinds"
                       " WHERE is_served AND process_id IS NOT NULL ORDER BY 1"));
}

TEST(requests_that_cannot_be_told_apart_are_not_counted)
{
    copy_sample("tickets/pool.jfr.gz", "f/host=merged/a.jfr.gz");
    copy_sample("tickets/healthy.jfr.gz", "f/host=apart/a.jfr.gz");
    summarize("f");
    assert_sql("f.db",
               "SELECT host FROM histograms JOIN processes USING (process_id) WHERE measure = "
               "'request' UNION SELECT host FROM request_lines JOIN runs USING (run_id)",
               "apart");
    assert_contains(report("f.db"), "not measured in 1 of 2 processes");
}

TEST(a_worse_version_has_its_time_its_kind_and_a_diff_that_shows_it)
{
    const char *json = report(project_path("samples/fleet"));
    assert_text(group_fact(json, "what"), "the p50 of requests (book)");
    assert_text(group_fact(json, "since"), "2027-01-02 13:35:18 UTC");
    assert_contains(json, "of that waiting on a timer");
    assert_contains(json, textf("fleet.rs:%d", planted_line("inn/src/fleet.rs", "fleet-version")));
    assert_contains(run_printed(group_fact(json, "open_with")),
                    "Why: the median of book went from");
}

/* Version 2 has moved both of a function's waits down, and made the shorter one longer. */
TEST(the_line_that_got_slower_is_found_though_lines_have_moved)
{
    summarize(project_path("samples/fleet"));
    sqlite3 *db;
    assert_int_equal(sqlite3_open("f.db", &db), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(
            db,
            "DELETE FROM request_lines;"
            "WITH waits(version, line, ms) AS (VALUES ('2.0', 10, 20), ('2.0', 12, 1),"
            "                                         ('2.1', 15, 20), ('2.1', 17, 12))"
            "INSERT INTO request_lines SELECT run_id, 'book', 'sleeping', 'a.rs:' || line,"
            " 'book', 'a.rs', line, 100, ms * 100000000 FROM runs JOIN waits USING (version)",
            NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(db);
    const char *json = report("f.db");
    assert_text(group_fact(json, "line"), "17");
    assert_contains(json, "takes 11.0 ms longer on average, and spends 11.0 ms of that sleeping.");
}

TEST(every_format_takes_labels_from_folders)
{
    copy_sample("go/healthy.trace.gz", "f/service=go/host=a%2Fb/version=1/x.trace.gz");
    copy_sample("go/healthy.trace.gz", "f/service=go/host=c/version=2/rack=7/x.trace.gz");
    copy_sample("tickets/gc.jfr.gz", "f/host=outer/service=java/app.version=3/host=d/x.jfr.gz");
    copy_sample("perf/mill.txt.gz",
                "f/version=1/date=2026-01-01/service=mill/time=1200/instance=e/x.txt.gz");
    summarize("f");
    assert_sql("f.db", LABELS, "go,a/b,1\ngo,c,2\njava,d,3\nmill,e,");
    assert_sql("f.db", "SELECT value FROM labels WHERE key = 'rack'", "7");
}

TEST(a_copy_outside_the_folders_counts_once)
{
    copy_sample("go/healthy.trace.gz", "f/a.trace.gz");
    copy_sample("go/healthy.trace.gz", "f/service=go/host=a/x.trace.gz");
    summarize("f");
    assert_sql("f.db", LABELS, "go,a,");
}

TEST(a_file_that_grows_in_a_hosts_folder_counts_once)
{
    struct go_trace t = new_go_trace(22);
    for (int generation = 1; generation <= 2; generation++) {
        go_running(&t, 100 * generation, 0, 1);
        go_event(&t, 100 * generation + 10, GO_HEAP, 1000);
        go_end_generation(&t);
        write_bytes("f/host=a/x.trace", t.file->data, t.file->length);
        summarize("f");
    }
    assert_sql("f.db", "SELECT count(*) FROM segments", "1");
}

TEST(a_jvms_repository_is_one_run)
{
    struct jfr_writer *w = new_jfr(1);
    for (int chunk = 0; chunk < 3; chunk++, w = next_jfr(w)) {
        jfr_event(w, "jdk.GCPhasePause", 10, 5, 0, "");
        SAVE_CHUNKS(textf("f/2026_01_01_12_00_00_77/2026_01_01_12_00_0%d.jfr", chunk),
                    jfr_chunk(w));
    }
    summarize("f");
    assert_sql("f.db", "SELECT segments FROM runs", "3");
}

LONG_TEST(a_process_that_names_no_host_goes_by_its_file)
{
    const char *text = output_of(T9("fleet", project_path("samples/tickets")));
    assert_contains(text, "CRITICAL lock.jfr.gz stands out from its 5 peers. In 4.57 s it lost");
    assert_contains(text, "summed over all that");
    copy_sample("go/healthy.trace.gz", "f/east-1/trace.gz");
    copy_sample("go/lock.trace.gz", "f/east-2/trace.gz");
    assert_text(json_query(report("f"), "SELECT value ->> 'host' FROM json_each(:json,"
                                        " '$.analyzers.hosts.tables.hosts') ORDER BY 1"),
                "east-1/trace.gz\neast-2/trace.gz");
}

TEST(a_queue_is_first_seen_before_its_worst_wait)
{
    summarize(sample_recording("tickets/lock.jfr.gz"));
    assert_sql("f.db",
               "SELECT time(start_ns / 1000000000, 'unixepoch') FROM findings WHERE rank = 1"
               " AND effect = 0",
               "11:47:37");
    assert_contains(report("f.db"), "first seen 2027-01-02 11:47:36 UTC");
}

/* No run is left out in silence, and nothing beside the runs gets in the way. */
#include "support/gate.h"

#include <sys/stat.h>
#include <unistd.h>

#define BUDGET "metric: polls.max_ns, max: 1s"
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"

static void check_lost(const char *path)
{
    note_case("%s", path);
    save_run("runs/run1.bin", 1);
    assert_refused(gate(BUDGET, "runs"), 3, path);
    assert_refused(gate("metric: polls.count, max_increase: 1", "runs/run1.bin --baseline runs"), 3,
                   path);
    const char *runs = json_at(output_of(gate(BUDGET, "runs --allow-damaged")), "$.runs");
    assert_int_equal(unlink(path), 0);
    assert_text(runs, json_at(output_of(gate(BUDGET, "runs")), "$.runs"));
}

LONG_TEST(a_file_is_a_lost_run_by_its_contents)
{
    char block[1024] = {0};
    check_lost(write_bytes("runs/zeroed", block, sizeof block));
    memcpy(block, "name", sizeof "name");
    memcpy(block + 257, "ustar", sizeof "ustar");
    check_lost(write_bytes("runs/tarred", block, sizeof block));
    check_lost(write_text("runs/zipped", "PK\3\4 and more"));
    check_lost(write_text("runs/packed", "\x28\xb5\x2f\xfd and more"));
    check_lost(write_text("runs/pointer", LFS_POINTER));
    output_of(T9("import", "runs/run1.bin", "-o", "runs/saved"));
    check_lost("runs/saved");
}

LONG_TEST(a_file_is_a_lost_run_by_its_name)
{
    const char *names[] = {"b.bin",    "b.BIN.gz", "Main.eventlog", "b.fxt.zst",
                           "perf.txt", "b.gz",     "b.tar.gz",      "crashed/trace.0.bin.active"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_lost(write_text(textf("runs/%s", names[i]), ""));
    check_lost(write_text("runs/b.bin", "<html>404</html>"));
    save_run("named/take9.txt", 1);
    write_text("named/take10.txt", "permission denied\n");
    assert_refused(gate(BUDGET, "named"), 3, "take10.txt");
}

LONG_TEST(a_file_is_a_lost_run_by_the_ending_of_another)
{
    save_run("runs/api.out", 1);
    check_lost(write_text("runs/db.out", ""));
    check_lost(write_text("runs/db.out.1", "Could not enable tracing\n"));
    save_run("runs/api.txt", 1);
    check_lost(write_text("runs/db.txt", ""));
}

LONG_TEST(an_error_page_is_a_lost_run_and_is_called_one)
{
    for (const char *const *page =
             ARGS("<html>\r\n<head><title>502 Bad Gateway</title></head>", "404 page not found\n",
                  "<!DOCTYPE html>\n<html><title>Sign in</title>", "Unauthorized",
                  "<?xml version=\"1.0\"?>\n<Error><Code>NoSuchKey</Code></Error>",
                  "{\"message\":\"Not Found\"}");
         *page; page++) {
        assert_refused(analyze(write_text("runs/fetched.dat", *page)), 3, "error page");
        check_lost("runs/fetched.dat");
    }
    assert_refused(analyze(write_text("runs/trace.out", "<p>Oops</p>")), 3, "error page");
    check_lost("runs/trace.out");
}

TEST(a_fleet_reports_a_lost_run_too)
{
    save_run("runs/api.out", 1);
    write_text("runs/trace.out", "");
    write_text("runs/db.out", "404 page not found\n");
    write_text("runs/trace.1.bin.active", "");
    output_of(T9("fleet", "runs", "-o", "f.db"));
    assert_sql("f.db", "SELECT count(*) FROM problems WHERE kind = 'unreadable'", "2");
}

TEST(a_dangling_link_or_a_pipe_is_a_lost_run)
{
    save_run("runs/run1.bin", 1);
    assert_int_equal(symlink("gone", "runs/second"), 0);
    check_lost("runs/second");
    assert_int_equal(mkfifo("runs/b.bin", 0600), 0);
    check_lost("runs/b.bin");
}

TEST(a_trace_with_no_events_is_a_lost_run)
{
    check_lost(save_as(new_trace(), "runs/b.bin"));
}

TEST(notes_and_logs_beside_the_runs_are_harmless)
{
    save_run("runs/app.0.bin", 1);
    const char *empty[] = {"app.1.bin.active", ".lock", "app.log", "DONE", "server.log.1.gz"};
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        write_text(textf("runs/%s", empty[i]), "");
    write_text("runs/README.md", "# Runs\n");
    write_text("runs/app", "\177ELF");
    write_text("runs/._app.0.bin", "resource fork");
    write_text("runs/results.json", "{}");
    write_text("runs/chart.png", "\211PNG");
    write_text("runs/server.log", "404 not found: /a\n404 not found: /b\n");
    write_text("runs/app.0.bin.sha256", "0123  app.0.bin\n");
    output_of(T9("analyze", "runs/app.0.bin", "-o", "runs/report.html"));
    save_run("runs/other.txt", 1);
    write_text("runs/notes.txt", "Recorded on Monday.\n");
    write_text("runs/old.log.zst", "\x28\xb5\x2f\xfd and more");
    assert_int_equal(symlink("gone", "runs/latest.log"), 0);
    struct outcome run = gate(BUDGET, "runs");
    assert_text(verdict_of(run), "0,passed,1");
    assert_text(run.err, "");
}

static void check_gap(const char *directory, const char *boot_id)
{
    for (int segment = 0; segment <= 2; segment += 2) {
        struct trace *t = new_trace();
        if (boot_id)
            trace_metadata(t, "boot_id", boot_id);
        trace_poll(t, MS(10 * segment + 1), MS(10 * segment + 2), 0, 1);
        save_as(t, textf("%s/trace.%d.bin", directory, segment));
    }
    assert_refused(gate(BUDGET, directory), 3, "segment 2");
    output_of(T9("import", directory, "-o", "gap.db", "--force"));
    assert_refused(gate(BUDGET, "gap.db"), 3, "segment 2");
    assert_text(verdict_of(gate(BUDGET, textf("%s --allow-damaged", directory))),
                "0,passed,1000000");
}

TEST(a_missing_segment_is_damage_with_or_without_a_boot_id)
{
    check_gap("new", "abcd-1");
    check_gap("old", NULL);
}

TEST(each_of_many_runs_has_its_own_values)
{
    for (int run = 1; run <= 9; run++)
        save_run(textf("runs/run%d.bin", run), run == 5 ? MS(900) : US(run));
    assert_text(result_of(gate(BUDGET, "runs"), "runs"),
                "[1000,2000,3000,4000,900000000,6000,7000,8000,9000]");
    struct outcome run = gate("findings: warning", "runs");
    assert_text(result_of(run, "runs"),
                textf("[0,0,0,0,%s,0,0,0,0]",
                      result_of(gate("findings: warning", "runs/run5.bin"), "value")));
    assert_contains(result_of(run, "offenders[0].message"), "900 ms");
}

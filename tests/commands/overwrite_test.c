/* What -o and --report refuse to replace. */
#include "support/test.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

static const char *save_run(const char *path)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(3), 0, 1);
    trace_sample(t, MS(2), ON_CPU, 0, STACK(LIBC("read")));
    write_text("budgets.yaml", "budgets: [{metric: polls.count, max: 5}]\n");
    return save_as(t, path);
}

static void check_kept(const char *path, const char *words, const char *why)
{
    note_case("%s", words);
    const struct buf *before = read_file(path);
    assert_refused(run_t9(path, (const char *const[]){NULL}, words), STATUS_USAGE, why);
    const struct buf *after = read_file(path);
    assert_int_equal(after->length, before->length);
    assert_memory_equal(buf_string(after), buf_string(before), before->length);
}

static const char *const commands[] = {
    "analyze a.bin",    "explain a.bin --poll 1",   "sql SELECT(1) a.bin",          "tree a.bin",
    "diff a.bin a.bin", "gate budgets.yaml a.bin",  "export a.bin --format folded", "schema",
    "analyzers",        "gate --init a.bin --force"};

LONG_TEST(no_command_replaces_a_trace_or_a_database)
{
    output_of(T9("import", save_run("a.bin"), "-o", "saved"));
    save_run("other");
    save_run("other.gz");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        check_kept("other", textf("%s -o other", commands[i]), "other is a trace");
        check_kept("other.gz", textf("%s -o other.gz", commands[i]), "other.gz is a trace");
        check_kept("saved", textf("%s -o saved", commands[i]), "saved is a database");
    }
    check_kept("other", "analyze a.bin --report json=other", "other is a trace");
    check_kept("other", "import a.bin --force -o other", "other is a trace");
    check_kept(write_text("perf-7.map", "1 1 f\n"), "analyze a.bin -o perf-7.map", "a perf map");
    output_of(T9("import", "a.bin", "--force", "-o", "saved"));
}

TEST(a_file_that_is_read_is_kept_under_any_name)
{
    output_of(T9("analyze", save_run("a.bin"), "-o", "main.json"));
    assert_int_equal(link("main.json", "hard.json") | symlink("main.json", "soft.json"), 0);
    for (const char *const *name = ARGS("./main.json", "hard.json", "soft.json"); *name; name++)
        check_kept(*name,
                   textf("gate budgets.yaml a.bin --baseline main.json --report json=%s", *name),
                   "is the baseline");
    check_kept("budgets.yaml", "gate budgets.yaml a.bin -o budgets.yaml", "is an input");
    write_text("own.yaml", "name: own\ntitle: Own\nabout: Own\nmetrics: SELECT 1 AS one\n");
    write_text("t9.yaml", "analyzers: [own.yaml]\n");
    check_kept("t9.yaml", "analyze a.bin --config t9.yaml -o t9.yaml", "is the config");
    check_kept("own.yaml", "analyze a.bin --config t9.yaml -o own.yaml", "is an analyzer");
    write_text("q.sql", "SELECT 1");
    check_kept("q.sql", "sql -f q.sql a.bin -o q.sql", "is the query");
    check_kept("q.sql", "sql -f - a.bin -o q.sql", "is the query");
    check_kept("a.bin", "analyze - -o a.bin", "is an input");
}

TEST(a_segment_in_an_input_directory_is_kept_even_if_damaged)
{
    save_run("run/trace.0.bin");
    write_bytes("run/trace.1.bin", "\0\0\0\0rest", 8);
    check_kept("run/trace.0.bin", "analyze run -o run/trace.0.bin", "is a trace");
    check_kept("run/trace.1.bin", "analyze run -o run/trace.1.bin", "is an input");
}

TEST(two_outputs_may_not_share_a_file)
{
    assert_refused(T9("analyze", save_run("a.bin"), "-o", "out", "--report", "json=./out"),
                   STATUS_USAGE, "two outputs go to out");
    output_of(T9("analyze", "a.bin", "-o", "/dev/null", "--report", "json=/dev/null"));
}

LONG_TEST(an_earlier_report_is_replaced_even_among_the_inputs)
{
    static const char *const formats[] = {"text", "json",  "markdown", "html", "csv",     "junit",
                                          "svg",  "pprof", "folded",   "tsv",  "perfetto"};
    save_run("a.bin");
    size_t replaced = 0;
    for (size_t i = 0; i < COUNT_OF(commands) * COUNT_OF(formats); i++) {
        const char *words = textf("%s --format %s -o out", commands[i / COUNT_OF(formats)],
                                  formats[i % COUNT_OF(formats)]);
        write_text("out", "");
        if (run_t9(NULL, (const char *const[]){NULL}, words).status != STATUS_OK)
            continue;
        note_case("%s", words);
        output_of(T9("analyze", ".", "-o", "out"));
        replaced++;
    }
    assert_true(replaced > 30);
}

TEST(a_closed_pipe_loses_no_file)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    save_run("a.bin");
    for (const char *const *command = ARGS("analyze a.bin", "sql SELECT(1) a.bin",
                                           "diff a.bin a.bin", "gate budgets.yaml a.bin");
         *command; command++) {
        write_text("out.json", "");
        struct outcome run = run_t9_into(ends[1], ARGS("--report", "json=out.json"), *command);
        assert_int_equal(run.status, STATUS_IO);
        assert_text(json_query(buf_string(read_file("out.json")), "SELECT json_valid(:json)"), "1");
    }
    close(ends[1]);
}

TEST(a_report_is_never_taken_for_a_trace)
{
    const char *trace = sample_recording("faulty.bin");
    for (int turn = 0; turn < 2; turn++) {
        output_of(T9("tree", trace, "--by-thread", "-o", "tree.txt"));
        output_of(T9("analyze", trace, "--verbose", "-o", "report.txt"));
    }
    assert_refused(analyze("tree.txt"), 3, "unknown format");
}

TEST(a_log_behind_a_descriptor_is_added_to)
{
    save_run("a.bin");
    int log = open(write_text("ci.log", "earlier\n"), O_WRONLY | O_APPEND);
    const char *path = textf("/dev/fd/%d", log);
    output_of(T9("sql", "SELECT 7 AS n", "a.bin", "--format", "csv", "-o", path));
    assert_refused(T9("import", "a.bin", "--force", "-o", path), STATUS_IO, "not a regular file");
    assert_text(buf_string(read_file("ci.log")), "earlier\nn\n7\n");
    close(log);
}

TEST(init_keeps_a_file_wherever_it_is)
{
    const char *path = textf("/dev/..%s/budgets.yaml", getcwd((char[PATH_MAX]){0}, PATH_MAX));
    assert_refused(T9("gate", "--init", save_run("a.bin"), "-o", path), STATUS_IO, "add --force");
}

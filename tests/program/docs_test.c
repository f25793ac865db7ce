/* The manual against the program. */
#include "support/test.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(the_readme_shows_real_output)
{
    const char *start = strstr(buf_string(read_file(project_path("README.md"))), "```text\n");
    assert_non_null(start);
    start += strlen("```text\n");
    /* Its last line names the file by its place in the project. */
    const char *shown = textf("%.*s", (int)(strstr(start, "   t9 explain") - start), start);
    assert_contains(output_of(T9("analyze", sample_recording("depot/pool.trace.gz"))), shown);
}

static const char *page_text(const char *path)
{
    return buf_string(read_file(project_path(path)));
}

/* The examples name files that a reader would have made. These stand in for them. */
static void provide_inputs(void)
{
    static const char *const stand_ins[][2] = {
        {"samples", "samples"},
        {"trace.bin", "samples/orders"},
        {"traces", "samples/orders"},
        {"main.bin", "samples/healthy.bin"},
        {"branch.bin", "samples/faulty.bin"},
        {"before", "samples/orders"},
        {"after", "samples/orders"},
        {"runs", "samples/orders"},
        {"main-runs", "samples/orders"},
        {"branch-runs", "samples/orders"},
        {"app.trace", "samples/go/lock.trace.gz"},
        {"app.jfr", "samples/tickets/monitor.jfr.gz"},
        {"Main.eventlog", "samples/ghc/pauses.eventlog"},
        {"perf.txt", "samples/perf/mill.txt.gz"},
        {"perf.data", "samples/perf/mill.txt.gz"},
        {"run.perf.gz", "samples/perf/ferry.txt.gz"},
        {"app.spool", "samples/stackpulse/ledger.spool"},
        {"bakery.json", "samples/calltrace/bakery.json"},
        {"trace.fxt.gz", "samples/calltrace/bakery.json"},
    };
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        assert_int_equal(symlink(project_path(stand_ins[i][1]), stand_ins[i][0]), 0);
    assert_int_equal(symlink(getenv("T9"), "bakery"), 0);
    const struct buf *healthy = read_file(project_path("samples/healthy.bin"));
    write_bytes("healthy-runs/run.bin", healthy->data, healthy->length);
    write_text("kallsyms", "ffffffff81000000 T _text\n");
    write_text("main.json", report_of("runs"));
    const char *page = strstr(page_text("docs/sql.md"), "\n## Your own analyzers\n");
    write_text("checks/promise.yaml", next_code_block(&page, "yaml"));
}

/* Runs the lines that use t9, or prepare for it, and counts them. A gate may find faults. */
static size_t run_examples(const char *lines)
{
    size_t count = 0;
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        lines += strspn(lines, " ");
        length = strcspn(lines, "\n");
        const char *line = textf("%.*s", (int)length, lines);
        if (!text_starts_with(line, "t9 ") && !text_starts_with(line, "echo ") &&
            !text_starts_with(line, "sqlite3 "))
            continue;
        struct outcome run =
            run_program(NULL, ARGS("sh", "-c", textf("t9() { \"$T9\" \"$@\"; }; %s", line)));
        if (run.status != 1 || !text_starts_with(line, "t9 gate"))
            output_of(run);
        count++;
    }
    return count;
}

static size_t each_page(size_t (*check)(const char *path, const char *text))
{
    glob_t pages;
    assert_int_equal(glob(project_path("README.md"), 0, NULL, &pages), 0);
    assert_int_equal(glob(project_path("docs/*.md"), GLOB_APPEND, NULL, &pages), 0);
    struct buf *paths = new_buf();
    for (size_t i = 0; i < pages.gl_pathc; i++)
        buf_add(paths, pages.gl_pathv[i], strlen(pages.gl_pathv[i]) + 1);
    globfree(&pages);
    size_t count = 0;
    for (const char *path = paths->data; path < paths->data + paths->length;
         path += strlen(path) + 1)
        count += check(path, buf_string(read_file(path)));
    return count;
}

/* Each page gets a directory of its own, since two may write files of one name. */
static size_t run_commands_of(const char *path, const char *text)
{
    const char *name = strrchr(path, '/') + 1;
    assert_int_equal(mkdir(name, 0700), 0);
    assert_int_equal(chdir(name), 0);
    provide_inputs();
    size_t count = 0;
    for (const char *block; (block = next_code_block(&text, "sh"));)
        count += run_examples(block);
    assert_int_equal(chdir(".."), 0);
    return count;
}

LONG_TEST(the_manuals_commands_run)
{
    assert_true(each_page(run_commands_of) >= 20);
}

LONG_TEST(each_commands_examples_run)
{
    provide_inputs();
    const char *line = strstr(output_of(T9("--help")), "Commands:\n");
    while (text_starts_with(line = strchr(line, '\n') + 1, "  ")) {
        const char *name = textf("%.*s", (int)strcspn(line + 2, " "), line + 2);
        assert_true(run_examples(strstr(output_of(T9(name, "--help")), "\nExamples:\n")) > 0);
    }
}

TEST(the_manual_shows_a_real_diff)
{
    const char *page = strstr(page_text("docs/ci-and-fleets.md"), "\n## Diffs\n");
    assert_contains(output_of(T9("diff", sample_recording("depot/healthy.trace.gz"),
                                 sample_recording("depot/pool.trace.gz"))),
                    next_code_block(&page, "text"));
}

TEST(the_guide_shows_real_output)
{
    const char *slow = "samples/depot/pool.trace.gz", *fixed = "samples/depot/healthy.trace.gz";
    provide_inputs();
    output_of(T9("gate", "--init", fixed, "-o", "budgets.yaml"));
    const char *real =
        textf("%s%s%s%s", output_of(T9("analyze", slow)),
              output_of(T9("explain", slow, "--request", "1922")),
              output_of(T9("diff", slow, fixed)), T9("gate", "budgets.yaml", slow).out);
    const char *page = page_text("docs/guide.md");
    size_t count = 0;
    for (const char *block; (block = next_code_block(&page, "text")); count++) {
        /* A blank line stands for whatever is left out. */
        for (const char *blank; (blank = strstr(block, "\n\n")); block = blank + 2)
            assert_contains(real, textf("%.*s", (int)(blank - block), block));
        assert_contains(real, block);
    }
    assert_true(count >= 5);
}

TEST(each_query_of_the_cookbook_gives_rows)
{
    const char *page = page_text("docs/sql.md");
    size_t count = 0;
    output_of(T9("import", orders_recording(), "-o", "orders.db"));
    for (const char *query; (query = next_code_block(&page, "sql")); count++) {
        if (!*rows_of("orders.db", query))
            fail_at(HERE, "no rows:\n%s", query);
    }
    assert_true(count >= 10);
}

TEST(the_config_that_the_manual_shows_is_accepted)
{
    const char *page = page_text("docs/sql.md");
    provide_inputs();
    write_text("t9.yaml", next_code_block(&page, "yaml"));
    assert_metric(report_of("traces --config t9.yaml"), "promise.late", "1");
}

/* A heading's anchor is its letters, digits and hyphens, in lower case, with hyphens for spaces. */
static bool has_anchor(const char *text, const char *anchor)
{
    for (const char *at = text; (at = strstr(at, "\n##"));) {
        struct buf *name = new_buf();
        for (at += 1 + strspn(at + 1, "# "); *at && *at != '\n'; at++) {
            if (isalnum((unsigned char)*at) || strchr(" -_", *at))
                buf_printf(name, "%c", *at == ' ' ? '-' : tolower((unsigned char)*at));
        }
        if (text_equal(buf_string(name), anchor))
            return true;
    }
    return false;
}

static size_t follow_links_of(const char *path, const char *text)
{
    size_t count = 0;
    for (const char *link = text; (link = strstr(link, "]("));) {
        link += strlen("](");
        if (text_starts_with(link, "http"))
            continue;
        int length = (int)strcspn(link, ")#"), folder = (int)(strrchr(path, '/') - path);
        const char *target = length ? textf("%.*s/%.*s", folder, path, length, link) : path;
        if (access(target, F_OK) != 0)
            fail_at(HERE, "%s links to %s, which is not there", path, target);
        link += length;
        const char *anchor = textf("%.*s", (int)strcspn(link, ")"), link);
        if (*anchor && !has_anchor(buf_string(read_file(target)), anchor + 1))
            fail_at(HERE, "%s links to %s%s, which is no heading", path, target, anchor);
        count++;
    }
    return count;
}

TEST(the_manuals_links_lead_somewhere)
{
    assert_true(each_page(follow_links_of) >= 50);
}

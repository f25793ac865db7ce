/* Memory that runs out, writes that fail, and being killed. tests/faults/inject.c has the means. */
#include "support/pack.h"
#include "support/schedule.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OUTPUT "out/result"
#define OLD_CONTENTS "the old file"
#define IMPORT ARGS("import", "trace.bin.gz", "-o", OUTPUT, "--force")

struct fault {
    const char *kind;
    bool lasts;
    bool cannot_spill;
    size_t in_full;
};

/* Large enough for tables of several pages. */
static void write_input(void)
{
    struct dice dice = {1};
    struct schedule schedule = random_schedule(&dice, 2, 3000);
    const struct buf *plain = schedule_file(&schedule, &dice, 100);
    struct buf *packed = new_buf();
    gzip_member(packed, plain->data, plain->length);
    write_bytes("trace.bin.gz", packed->data, packed->length);
    schedule_release(&schedule);
}

/* Over an old output. With one job, the Nth call is the same on every run. */
static struct outcome run_faulty(struct fault fault, size_t at, const char *const *args)
{
    const char *program = getenv("T9_FAULTY");
    if (!program || !*program)
        skip_because("t9-faulty needs a linker with --wrap");
    const char *argv[24] = {"env", textf("FAULT=%s", fault.kind), textf("FAULT_AT=%zu", at)};
    size_t count = 3;
    if (fault.lasts)
        argv[count++] = "FAULT_LASTS=1";
    argv[count++] = fault.cannot_spill ? "TMPDIR=absent" : "TMPDIR=out";
    argv[count++] = program;
    argv[count++] = "--jobs=1";
    while (*args)
        argv[count++] = *args++;
    write_text(OUTPUT, OLD_CONTENTS);
    note_case("FAULT=%s FAULT_AT=%zu%s", fault.kind, at, fault.lasts ? " FAULT_LASTS=1" : "");
    return run_to_any_end(argv);
}

static size_t count_calls(struct fault fault, const char *const *args)
{
    struct outcome run = run_faulty(fault, 0, args);
    output_of(run);
    assert_contains(run.err, "calls: ");
    size_t calls = strtoul(strstr(run.err, "calls: ") + strlen("calls: "), NULL, 10);
    assert_true(calls > 0);
    return calls;
}

static bool output_is(const struct buf *expected)
{
    const struct buf *found = read_file(OUTPUT);
    return found->length == expected->length &&
           memcmp(found->data, expected->data, found->length) == 0;
}

static void assert_right_or_refused(struct outcome run, const struct buf *right, const char *cause)
{
    if (run.status == 0) {
        assert_true(output_is(right));
    } else {
        assert_refused(run, STATUS_IO, cause);
        assert_lacks(run.err, "malformed"); /* a failure that was noticed only by its effects */
        assert_text(buf_string(read_file(OUTPUT)), OLD_CONTENTS);
    }
    assert_text(list_directory("out"), "result");
}

/*
 * Tries about `points` calls, times the effort, spread over the run, and the last `in_full` of them
 * one by one. A quick run tries fewer. Returns how many ended it.
 */
static size_t sweep(struct fault fault, size_t points, const char *const *args, const char *cause)
{
    write_input();
    size_t calls = count_calls(fault, args), refusals = 0;
    const struct buf *right = read_file(OUTPUT);
    size_t stride = calls / (is_quick_run() ? points / 3 + 1 : points * effort()) + 1;
    for (size_t last = 0; last < calls; last += last < fault.in_full ? case_step() : stride) {
        size_t buffers = buffer_count();
        struct outcome run = run_faulty(fault, calls - last, args);
        assert_right_or_refused(run, right, cause);
        refusals += run.status != 0;
        release_buffers_after(buffers);
    }
    return refusals;
}

#define ANALYZE ARGS("analyze", "trace.bin.gz", "--format=html", "-o", OUTPUT)
#define QUERY ARGS("sql", every_kind_of_function, "trace.bin.gz", "-o", OUTPUT)

static const char every_kind_of_function[] =
    "SELECT call_chain(stack_id), quantile(ts_ns, 0.5), short_path(stack_id), '1' REGEXP stack_id"
    " FROM samples WHERE source = 'cpu' AND ts_ns > '5' GROUP BY stack_id";

TEST(memory_that_is_refused_comes_from_a_file_instead)
{
    struct fault fault = {"allocate"};
    assert_true(sweep(fault, 20, IMPORT, "out of memory") < 10 * effort());
    assert_true(sweep(fault, 10, ANALYZE, "out of memory") < 5 * effort());
}

TEST(with_neither_memory_nor_a_file_the_run_ends_cleanly)
{
    struct fault fault = {"allocate", .lasts = true, .cannot_spill = true};
    assert_true(sweep(fault, 25, IMPORT, "memory") > 0);
    assert_true(sweep(fault, 12, ANALYZE, "memory") > 0);
}

TEST(sqlite_may_run_out_of_memory_at_any_point)
{
    for (int lasts = 0; lasts < 2; lasts++) {
        struct fault fault = {"sqlite", lasts};
        assert_true(sweep(fault, 20, IMPORT, "out of memory") > 0);
        assert_true(sweep(fault, 10, QUERY, "out of memory") > 0);
        assert_true(sweep(fault, 12, ANALYZE, "out of memory") > 0);
    }
}

/* A few in a hundred of the calls count the rows that the page's tables leave out. */
LONG_TEST(sqlite_may_run_out_of_memory_while_a_page_counts_rows)
{
    assert_true(sweep((struct fault){"sqlite"}, 60, ANALYZE, "out of memory") > 0);
}

/* The query itself comes last, and has few of the allocations. */
TEST(sqlite_may_run_out_of_memory_inside_a_function)
{
    struct fault fault = {"sqlite", .in_full = 100 * effort()};
    assert_true(sweep(fault, 1, QUERY, "out of memory") > 0);
}

TEST(memory_may_run_out_in_an_archive_of_other_formats)
{
    pack("inner.zip", ARGS(sample_recording("perf/ferry.txt.gz")));
    pack("all.tar.xz", ARGS(sample_recording("go/lock.trace.gz"), "inner.zip"));
    const char *const *import = ARGS("import", "all.tar.xz", "-o", OUTPUT, "--force");
    assert_true(sweep((struct fault){"allocate"}, 10, import, "out of memory") < 5 * effort());
    struct fault fault = {"allocate", .lasts = true, .cannot_spill = true};
    assert_true(sweep(fault, 20, import, "memory") > 0);
}

TEST(memory_may_run_out_while_an_old_database_is_upgraded)
{
    output_of(run_program(project_path("tests/golden/version-1.db.gz"),
                          ARGS("sh", "-c", "gzip -dc >old.db")));
    const char *const *commands[] = {
        ARGS("import", "old.db", "-o", OUTPUT, "--force"),
        ARGS("sql", "SELECT runtime_kind FROM processes", "old.db", "-o", OUTPUT)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct fault fault = {"allocate", .lasts = true, .cannot_spill = true};
        assert_true(sweep(fault, 8, commands[i], "memory") > 0);
        assert_true(sweep((struct fault){"sqlite"}, 12, commands[i], "out of memory") > 0);
    }
}

/* Without --strict, a child's failure is a warning, and the report covers the other files. */
#define FLEET                                                                                      \
    ARGS("fleet", "trace.bin.gz", "perf/mill.txt.gz", "--strict", "-o", "fleet.db", "--report",    \
         textf("json=%s", OUTPUT))

static const char *dump_of_fleet(void)
{
    return output_of(run_program(NULL, ARGS("sqlite3", "-init", "/dev/null", "fleet.db", ".dump")));
}

/* Whatever a fault leaves in the database, the same command mends it. */
static void sweep_fleet(struct fault fault, size_t points, const char *cause)
{
    write_input();
    sample_recording("perf/mill.txt.gz");
    unlink("fleet.db");
    size_t calls = count_calls(fault, FLEET), refusals = 0;
    const struct buf *right = read_file(OUTPUT);
    const char *right_rows = dump_of_fleet();
    for (size_t at = 1; at <= calls; at += calls / (points * effort()) + 1) {
        size_t buffers = buffer_count();
        unlink("fleet.db");
        struct outcome run = run_faulty(fault, at, FLEET);
        if (run.status != DIED_OF + SIGKILL || !text_equal(fault.kind, "kill"))
            assert_right_or_refused(run, right, cause);
        refusals += run.status != 0;
        output_of(run_t9(NULL, FLEET, ""));
        assert_true(output_is(right));
        assert_text(dump_of_fleet(), right_rows);
        release_buffers_after(buffers);
    }
    assert_true(refusals > 0);
}

TEST(a_fleet_may_run_out_of_memory_in_any_process)
{
    sweep_fleet((struct fault){"allocate", .lasts = true, .cannot_spill = true}, 3, "memory");
    sweep_fleet((struct fault){"sqlite"}, 5, "out of memory");
}

LONG_TEST(any_write_of_a_fleet_may_fail_or_be_its_last)
{
    sweep_fleet((struct fault){"write"}, 4, "");
    sweep_fleet((struct fault){"kill"}, 4, "");
}

LONG_TEST(any_write_of_an_import_may_fail)
{
    assert_true(sweep((struct fault){"write"}, 200, IMPORT, "cannot write " OUTPUT) > 50);
    assert_true(sweep((struct fault){"write", true}, 20, IMPORT, "cannot write " OUTPUT) > 0);
}

/* The limit would cut the files in which `make coverage` counts. */
#define NO_COVERAGE "export GCOV_PREFIX=/dev/null GCOV_ERROR_FILE=/dev/null; "

/* The system's own short write, in the middle of a page. */
LONG_TEST(an_import_may_pass_the_limit_on_file_size)
{
    write_input();
    write_text(OUTPUT, OLD_CONTENTS);
    output_of(run_t9(NULL, IMPORT, ""));
    size_t blocks = read_file(OUTPUT)->length / 512;
    write_text(OUTPUT, OLD_CONTENTS);
    for (size_t short_by = 1; short_by < blocks; short_by += 2 * (1 + short_by / 8)) {
        const char *script = textf(
            NO_COVERAGE "ulimit -f %zu && exec \"$T9\" import trace.bin.gz -o " OUTPUT " --force",
            blocks - short_by);
        assert_refused(run_program(NULL, ARGS("sh", "-c", script)), STATUS_IO, "cannot write");
        assert_text(buf_string(read_file(OUTPUT)), OLD_CONTENTS);
        assert_text(list_directory("out"), "result");
    }
}

/* A leftover is hidden from globs. Unless it is complete, it is refused by name too. */
static void check_leftover(const struct buf *right)
{
    const char *names = list_directory("out");
    const char *name = textf("%.*s", (int)strcspn(names, " "), names);
    assert_text(names, textf("%s result", name));
    assert_true(text_starts_with(name, ".t9-"));
    const char *leftover = textf("out/%s", name);
    struct outcome run = sql(leftover, "SELECT count(*) FROM polls");
    assert_int_equal(rename(leftover, OUTPUT), 0);
    if (!output_is(right))
        assert_refused(run, STATUS_IO, leftover);
}

LONG_TEST(being_killed_leaves_the_old_database_and_nothing_that_passes_for_one)
{
    struct fault fault = {"kill"};
    write_input();
    size_t calls = count_calls(fault, IMPORT);
    const struct buf *right = read_file(OUTPUT);
    for (size_t last = 0; last < calls; last += 1 + last / (4 * effort())) {
        assert_int_equal(run_faulty(fault, calls - last, IMPORT).status, DIED_OF + SIGKILL);
        assert_text(buf_string(read_file(OUTPUT)), OLD_CONTENTS);
        check_leftover(right);
    }
    run_faulty(fault, calls / 2, IMPORT);
    assert_sql(". --strict", "SELECT path FROM inputs", "./trace.bin.gz");
    output_of(run_t9(NULL, IMPORT, ""));
    assert_true(output_is(right));
}

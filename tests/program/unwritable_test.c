/* Standard output that is full or closed, for every command and format. */
#include "support/test.h"

#include <fcntl.h>
#include <unistd.h>

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"

/* Those that print, each with its arguments. */
static const char *const commands[][2] = {
    {"analyze", "trace.bin"},
    {"explain", "trace.bin --poll 1"},
    {"sql", "SELECT(1) trace.bin"},
    {"tree", "trace.bin"},
    {"export", "trace.bin"},
    {"gate", "broken.yaml trace.bin"},
    {"diff", "trace.bin trace.bin"},
    {"schema", ""},
    {"analyzers", ""},
};

static void write_inputs(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(1), MS(3), 0, 1);
    trace_sample(t, MS(2), ON_CPU, 0, STACK(LIBC("read")));
    save(t);
    write_text("broken.yaml", "budgets: [{metric: polls.count, max: 0}]\n");
}

/* As its help lists them, so that a new one is tried too. */
static const char *formats_of(const char *command)
{
    const char *help = output_of(T9(command, "--help"));
    const char *list = strstr(help, "\n  --format ");
    assert_non_null(list);
    list = strstr(list + strlen("\n  --format "), "  ");
    return textf("%.*s", (int)strcspn(list, "\n"), list);
}

static void for_each_output(int descriptor, void (*check)(struct outcome run))
{
    write_inputs();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *formats = formats_of(commands[i][0]);
        size_t tried = 0;
        for (; *(formats += strspn(formats, ", ")); formats += strcspn(formats, ","), tried++)
            check(run_t9_into(
                descriptor, ARGS(commands[i][0]),
                textf("--format %.*s %s", (int)strcspn(formats, ", "), formats, commands[i][1])));
        assert_true(tried >= 3);
    }
    check(run_t9_into(descriptor, ARGS("sql", ENDLESS), "trace.bin --format csv"));
    check(run_t9_into(descriptor, ARGS("gate"), "--init trace.bin"));
    check(run_t9_into(descriptor, ARGS("--help"), ""));
    check(run_t9_into(descriptor, ARGS("--version"), ""));
    close(descriptor);
}

static void says_that_the_disk_is_full(struct outcome run)
{
    assert_refused(run, STATUS_IO, "cannot write standard output: No space left");
}

TEST(a_full_disk_is_an_error)
{
    int full = open("/dev/full", O_WRONLY);
    if (full < 0)
        skip_because("there is no /dev/full");
    for_each_output(full, says_that_the_disk_is_full);
}

static void fails_quietly(struct outcome run)
{
    assert_refused(run, STATUS_IO, "");
    assert_null(strstr(run.err, "pipe"));
}

LONG_TEST(a_closed_pipe_ends_the_run_quietly)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    for_each_output(ends[1], fails_quietly);
}

/* --max-memory bounds anonymous memory, and a cgroup's limit sets its default. */
#include "memory/sanitizers.h"
#include "support/test.h"

/* Most of a sanitizer's memory is its own. */
#if defined(__linux__) && !UNDER_ASAN && !UNDER_TSAN

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Its tables alone are larger than the least limit. */
static const char *large_trace(const char *path)
{
    if (getenv("T9_EMULATED"))
        skip_because("the emulator's own memory counts against the limit");
    struct trace *t = new_trace();
    for (int i = 0; i < 250000; i++) {
        trace_wake(t, US(10 * i), 0, 1 + i % 5000);
        trace_poll(t, US(10 * i + 1), US(10 * i + 2 + i % 7), i % 4, 1 + i % 5000);
    }
    return save_as(t, path);
}

static long anonymous_kib(long pid)
{
    static const char label[] = "RssAnon:";
    struct buf status = {0};
    struct error gone;
    buf_add_file(&status, textf("/proc/%ld/status", pid), &gone);
    const char *line = strstr(buf_string(&status), label);
    long kib = line ? strtol(line + strlen(label), NULL, 10) : 0;
    buf_release(&status);
    return kib;
}

static long family_anonymous_kib(pid_t parent, size_t *most_children)
{
    struct buf children = {0};
    struct error gone;
    buf_add_file(&children, textf("/proc/%d/task/%d/children", parent, parent), &gone);
    long total = anonymous_kib(parent);
    size_t count = 0;
    for (char *at = children.data; at && *at > ' '; at++, count++)
        total += anonymous_kib(strtol(at, &at, 10));
    *most_children = MAX(*most_children, count);
    buf_release(&children);
    return total;
}

struct peak {
    int status;
    long kib; /* the most that was seen, of t9 and its children together */
    size_t children;
};

/* What it prints goes to the files `output` and `errors`. */
static struct peak measure_t9(const char *words)
{
    note_case("%s", words);
    const char *script = textf("exec \"$T9\" %s > output 2> errors", words);
    pid_t t9 = fork();
    if (t9 == 0) {
        execlp("sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    struct peak peak = {0};
    while (waitpid(t9, &peak.status, WNOHANG) == 0) {
        long now = family_anonymous_kib(t9, &peak.children);
        peak.kib = MAX(peak.kib, now);
        usleep(2000);
    }
    assert_true(WIFEXITED(peak.status));
    return (struct peak){WEXITSTATUS(peak.status), peak.kib, peak.children};
}

#define MOST_KIB(mebibytes) ((mebibytes)*1024L)

static void assert_limit_holds(const char *words)
{
    assert_in_range(measure_t9(words).kib, MOST_KIB(32), LONG_MAX);
    assert_int_equal(rename("output", "expected"), 0);
    struct peak limited = measure_t9(textf("%s --max-memory 32MiB --temp-dir .", words));
    assert_int_equal(limited.status, 0);
    assert_in_range(limited.kib, 1, MOST_KIB(32));
    output_of(run_program(NULL, ARGS("cmp", "output", "expected")));
}

TEST(a_report_stays_within_the_limit)
{
    assert_limit_holds(textf("analyze %s --format html --jobs 8", large_trace("t.bin")));
}

TEST(an_import_stays_within_the_limit)
{
    assert_limit_holds(textf("import %s --force -o output", large_trace("t.bin")));
}

TEST(sqlites_own_memory_stays_within_the_limit)
{
    write_text("q.sql", "SELECT length(group_concat(printf('%4000d', poll_id))) FROM polls"
                        " WHERE poll_id < 15000");
    assert_limit_holds(textf("sql -f q.sql %s", large_trace("t.bin")));
}

TEST(a_fleet_and_its_children_share_the_limit)
{
    if (access(textf("/proc/self/task/%d/children", getpid()), R_OK) != 0)
        skip_because("this kernel does not list a process's children");
    large_trace("hosts/a/t.bin");
    large_trace("hosts/b/t.bin");
    large_trace("hosts/c/t.bin");
    struct peak peak = measure_t9("fleet hosts --strict --jobs 3 --max-memory 90MiB");
    assert_int_equal(peak.status, 0);
    assert_int_equal(peak.children, 2);
    assert_in_range(peak.kib, 1, MOST_KIB(90));
}

/*
 * Runs t9 in a new cgroup under the test's own, of version 1 or 2, and removes that. In version 2 a
 * cgroup that has processes can seldom give its children a limit.
 */
static struct outcome t9_in_cgroup(int mebibytes, const char *words)
{
    enum { NO_CGROUP = 77 };
    const char *script =
        textf("own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup) file=memory.limit_in_bytes\n"
              "if [ -n \"$own\" ]; then own=/memory$own\n"
              "else own=$(sed -n 's/^0:://p' /proc/self/cgroup) file=memory.max; fi\n"
              "group=/sys/fs/cgroup$own/t9-test-$$\n"
              "mkdir \"$group\" || exit %d\n"
              "trap 'rmdir \"$group\"' EXIT\n"
              "[ -f \"$group/$file\" ] && echo %dM > \"$group/$file\" || exit %d\n"
              "sh -c 'echo $$ > \"$0/cgroup.procs\" || exit %d; exec \"$T9\" %s' \"$group\"",
              NO_CGROUP, mebibytes, NO_CGROUP, NO_CGROUP, words);
    struct outcome run = run_program(NULL, ARGS("sh", "-c", script));
    if (run.status == NO_CGROUP)
        skip_because("no memory cgroup can be made here");
    return run;
}

TEST(the_default_follows_a_real_cgroup)
{
    const char *trace = large_trace("t.bin");
    assert_refused(t9_in_cgroup(20, "analyze t.bin"), 3, "a cgroup or ulimit allows 20 MiB");
    assert_text(output_of(t9_in_cgroup(40, "analyze t.bin --temp-dir .")),
                output_of(analyze(trace)));
    setenv("TMPDIR", "absent", 1);
    assert_refused(t9_in_cgroup(40, "analyze t.bin"), 3, "temporary file in absent");
    output_of(t9_in_cgroup(400, "analyze t.bin"));
}

#endif

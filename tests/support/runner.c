/*
 * Usage, from the project's root: T9=/path/to/t9 run-tests ['GLOB'...] ['-GLOB'...]
 *
 * A glob chooses tests, and one that starts with a dash leaves them out.
 *
 * Each test runs in a process of its own, as many at once as there are cores. What a test prints
 * is shown only if it does not pass. T9_TIMES=1 lists the CPU seconds of each, and T9_KEEP=1 leaves
 * their directories in $TMPDIR. T9_QUICK=1 leaves out the long tests, and thins the searches.
 */
#include "containers/sort.h"
#include "support/test.h"
#include "threads/parallel.h"

#include <assert.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

struct test {
    const char *file;
    int line;
    char *name;
    void (*body)(void);
    bool is_long;
    pid_t process; /* while it runs */
    FILE *output;
};

static VEC(struct test) tests;
static int passed, failed, skipped;
static char project_root[PATH_MAX];

/* Of the test that is running. */
static VEC(struct buf *) buffers;
static VEC(struct trace *) traces;
static struct buf scratch_directory, current_case;
static bool is_skipped;

void test_register(const char *file, int line, const char *name, void (*body)(void), bool is_long)
{
    assert(text_starts_with(file, "tests/") && text_ends_with(file, "_test.c"));
    const char *topic = file + strlen("tests/");
    struct buf full_name = {0};
    buf_printf(&full_name, "%.*s/%s", (int)(strlen(topic) - strlen("_test.c")), topic, name);
    VEC_PUSH(tests, file, line, buf_detach(&full_name), body, is_long);
}

bool is_quick_run(void)
{
    const char *value = getenv("T9_QUICK");
    return value && *value;
}

struct trace *new_trace(void)
{
    VEC_ADD(traces, mem_zeroed(1, sizeof(struct trace)));
    return *VEC_LAST(traces);
}

struct buf *new_buf(void)
{
    VEC_ADD(buffers, mem_zeroed(1, sizeof(struct buf)));
    return *VEC_LAST(buffers);
}

const char *textf(const char *format, ...)
{
    struct buf *text = new_buf();
    va_list args;
    va_start(args, format);
    buf_vprintf(text, format, args);
    va_end(args);
    return buf_string(text);
}

size_t buffer_count(void)
{
    return buffers.count;
}

void release_buffers_after(size_t count)
{
    for (; buffers.count > count; buffers.count--) {
        buf_release(*VEC_LAST(buffers));
        mem_free(*VEC_LAST(buffers));
    }
}

void note_case(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_truncate(&current_case, 0);
    buf_vprintf(&current_case, format, args);
    va_end(args);
}

void skip_because(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    is_skipped = true;
    skip();
    abort();
}

const char *project_path(const char *path)
{
    return textf("%s/%s", project_root, path);
}

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    fail();
    abort();
}

static int enter_scratch_directory(void **state)
{
    const char *parent = getenv("TMPDIR");
    buf_printf(&scratch_directory, "%s/t9-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    return mkdtemp(scratch_directory.data) ? chdir(scratch_directory.data) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    return getenv("T9_KEEP") ? 0 : remove(path);
}

static int clean_up(void **state)
{
    if (current_case.length > 0)
        fprintf(stderr, "The case that failed: %s\n", current_case.data);
    buf_release(&current_case);
    release_buffers_after(0);
    VEC_EACH (trace, traces) {
        trace_release(*trace);
        mem_free(*trace);
    }
    VEC_RELEASE(buffers);
    VEC_RELEASE(traces);
    bool ok = chdir(project_root) == 0 &&
              nftw(scratch_directory.data, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
    buf_release(&scratch_directory);
    return ok ? 0 : -1;
}

/* A failure jumps out of the body, and so leaves its case to be printed. */
static void run_body(void **state)
{
    ((const struct test *)*state)->body();
    buf_release(&current_case);
}

static _Noreturn void die_of(const char *call)
{
    perror(call);
    exit(EXIT_FAILURE);
}

/* cmocka reports progress on standard output, and failures on standard error. */
static _Noreturn void run_and_exit(struct test *test)
{
    if (!freopen("/dev/null", "w", stdout) || dup2(fileno(test->output), STDERR_FILENO) < 0)
        die_of("redirecting a test's output");
    struct CMUnitTest unit = {test->name, run_body, enter_scratch_directory, clean_up, test};
    if (_cmocka_run_group_tests("t9", &unit, 1, NULL, NULL) != 0)
        exit(EXIT_FAILURE);
    exit(is_skipped ? EXIT_SKIPPED : EXIT_SUCCESS);
}

static void start(struct test *test)
{
    test->output = tmpfile();
    if (!test->output)
        die_of("tmpfile");
    fflush(stdout);
    test->process = fork();
    if (test->process < 0)
        die_of("fork");
    if (test->process == 0)
        run_and_exit(test);
}

/* Of the one test, so they say nothing. */
static bool is_cmocka_total(const char *line)
{
    return text_starts_with(line, "[  PASSED  ]") || text_starts_with(line, "[  FAILED  ]") ||
           text_starts_with(line, "[  SKIPPED ]") || text_ends_with(line, " TEST(S)\n");
}

static void show_output(const struct test *test, const char *verdict)
{
    printf("%s %s\n", verdict, test->name);
    rewind(test->output);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, test->output) > 0;)
        if (!is_cmocka_total(line))
            printf("    %s", line);
    free(line);
}

static void judge(const struct test *test, int status)
{
    if (status == 0) {
        passed++;
    } else if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) {
        skipped++;
        show_output(test, "SKIPPED");
    } else {
        failed++;
        show_output(test, "FAILED");
        if (WIFSIGNALED(status))
            printf("    died of signal %d\n", WTERMSIG(status));
    }
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void finish_one(void)
{
    int status;
    struct rusage usage;
    pid_t process = wait4(-1, &status, 0, &usage);
    if (process < 0)
        die_of("wait4");
    VEC_EACH (test, tests) {
        if (test->process != process)
            continue;
        if (getenv("T9_TIMES"))
            printf("%7.2f %s\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), test->name);
        judge(test, status);
        fclose(test->output);
        test->process = 0;
    }
}

static bool matches(const struct test *test, const char *glob)
{
    return fnmatch(glob + (*glob == '-'), test->name, 0) == 0;
}

static bool is_chosen(const struct test *test, char *const *globs)
{
    if (test->is_long && is_quick_run())
        return false;
    bool is_narrowed = false, is_named = false;
    for (char *const *glob = globs; *glob; glob++) {
        if (**glob != '-') {
            is_narrowed = true;
            is_named = is_named || matches(test, *glob);
        } else if (matches(test, *glob)) {
            return false;
        }
    }
    return is_named || !is_narrowed;
}

static bool names_a_test(const char *glob)
{
    VEC_EACH (test, tests)
        if (matches(test, glob))
            return true;
    return false;
}

static int by_position(const void *left, const void *right)
{
    const struct test *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

static void run_chosen(char *const *globs)
{
    qsort(tests.items, tests.count, sizeof(struct test), by_position);
    size_t running = 0;
    VEC_EACH (test, tests) {
        if (!is_chosen(test, globs))
            continue;
        for (; running >= thread_limit(); running--)
            finish_one();
        start(test);
        running++;
    }
    for (; running > 0; running--)
        finish_one();
}

int main(int argc, char **argv)
{
    char program[PATH_MAX];
    const char *given = getenv("T9");
    if (!given || !realpath(given, program) || !getcwd(project_root, sizeof project_root)) {
        fputs("Set T9 to the t9 program, or use `make test`.\n", stderr);
        return EXIT_FAILURE;
    }
    setenv("T9", program, 1);
    for (int i = 1; i < argc; i++) {
        if (!names_a_test(argv[i])) {
            fprintf(stderr, "No test matches '%s'.\n", argv[i]);
            return EXIT_FAILURE;
        }
    }
    run_chosen(argv + 1);
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

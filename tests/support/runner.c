/* Usage, from the project's root: T9=/path/to/t9 run-tests ['PATTERN'] */
#include "containers/sort.h"
#include "support/test.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct test {
    const char *file;
    int line;
    char *name;
    void (*body)(void);
};

static VEC(struct test) tests;
static int started, passed, skipped;
static char project_root[PATH_MAX];

/* Of the test that is running. */
static VEC(struct buf *) buffers;
static VEC(struct trace *) traces;
static struct buf scratch_directory, current_case;

void test_register(const char *file, int line, const char *name, void (*body)(void))
{
    const char *slash = strrchr(file, '/');
    const char *topic = slash ? slash + 1 : file;
    const char *suffix = text_ends_with(topic, "_test.c") ? "_test.c" : ".c";
    struct buf full_name = {0};
    buf_printf(&full_name, "%.*s/%s", (int)(strlen(topic) - strlen(suffix)), topic, name);
    VEC_PUSH(tests, file, line, buf_detach(&full_name), body);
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
    fprintf(stderr, "skipped: %s\n", reason);
    skipped++;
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
    started++;
    const char *parent = getenv("TMPDIR");
    buf_printf(&scratch_directory, "%s/t9-test-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    return mkdtemp(scratch_directory.data) ? chdir(scratch_directory.data) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    return remove(path);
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

/* A failure jumps out of the body, past the count. */
static void run_body(void **state)
{
    ((const struct test *)*state)->body();
    buf_release(&current_case);
    passed++;
}

static int by_position(const void *left, const void *right)
{
    const struct test *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

static int run_all(void)
{
    qsort(tests.items, tests.count, sizeof(struct test), by_position);
    VEC(struct CMUnitTest) units = {0};
    VEC_EACH (test, tests)
        VEC_PUSH(units, test->name, run_body, enter_scratch_directory, clean_up, test);
    int errors = _cmocka_run_group_tests("t9", units.items, units.count, NULL, NULL);
    VEC_RELEASE(units);
    VEC_EACH (test, tests)
        mem_free(test->name);
    VEC_RELEASE(tests);
    return errors;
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
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int errors = run_all();
    printf("%d passed, %d failed, %d skipped\n", passed, started - passed - skipped, skipped);
    return errors == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

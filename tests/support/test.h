/*
 * What a test file includes. Each test runs in an empty directory of its own, so it
 * names files by relative paths. Whatever a helper returns lives until the test ends.
 */
#pragma once

#include "support/trace.h"
#include "text/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* runner.c: registration, memory and failure. */

void test_register(const char *file, int line, const char *name, void (*body)(void), bool is_long);

/* Defines a test. In tests/gate/limits_test.c, it is run as "gate/limits/NAME". */
#define TEST(name) DEFINE_TEST(name, false)

/* Defines a test that takes long, for its large input or its many runs of t9. A quick run leaves it
 * out. */
#define LONG_TEST(name) DEFINE_TEST(name, true)

#define DEFINE_TEST(name, is_long)                                                                 \
    static void test_##name(void);                                                                 \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(__FILE__, __LINE__, #name, test_##name, is_long);                            \
    }                                                                                              \
    static void test_##name(void)

/* T9_QUICK=1 asks for a quick run, which suits a build that repeats the tests of another. */
bool is_quick_run(void);

struct trace *new_trace(void);
struct buf *new_buf(void);
const char *textf(const char *format, ...) PRINTF_LIKE(1, 2);

/* For a long loop: frees the buffers and texts that were made since the count was taken. */
size_t buffer_count(void);
void release_buffers_after(size_t count);

/* Says which of its many cases a test is at. It is printed if the test fails. */
void note_case(const char *format, ...) PRINTF_LIKE(1, 2);

/* Ends a test that cannot work here. */
_Noreturn void skip_because(const char *reason);

/* The absolute path of one of the project's files. */
const char *project_path(const char *path);

#define HERE __FILE__, __LINE__
_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);

/* files.c. Writing makes the directories on the way, and returns the path. */

const char *write_bytes(const char *path, const void *bytes, size_t length);
const char *write_text(const char *path, const char *text);
const char *save_as(struct trace *t, const char *path);
const char *save(struct trace *t);
const struct buf *read_file(const char *path);

/* The names in a directory, hidden ones included, sorted and separated by spaces. */
const char *list_directory(const char *path);

/* Copies a recording from samples/, so that no report names the project's directory. */
const char *sample_recording(const char *name);

/* The same for the directory samples/orders. */
const char *orders_recording(void);

/* The line that ends with `// planted: FAULT`, of a path in samples or a name in its shop/src. */
int planted_line(const char *file, const char *fault);

/* The next block of Markdown that is fenced as `language`, or NULL. Moves `*text` past it. */
const char *next_code_block(const char **text, const char *language);

/* run.c: running programs. One that dies of a signal fails the test. */

struct outcome {
    int status;
    const char *out, *err;
    const char *command;
};

/* `argv` ends with NULL. Standard input is the named file, or empty. */
struct outcome run_program(const char *stdin_path, const char *const *argv);

/* Runs the statements with SQLite's own shell, and gives its output. They must succeed. */
const char *sqlite_shell(const char *database, const char *statements);

/* Runs t9 with `args`, which end with NULL, and then with `words` split at its spaces. */
struct outcome run_t9(const char *stdin_path, const char *const *args, const char *words);

/* The same, with standard output going to a descriptor. */
struct outcome run_t9_into(int output, const char *const *args, const char *words);

/* Here a signal fails no test: the status is DIED_OF plus its number. */
enum { DIED_OF = 256 };
struct outcome run_to_any_end(const char *const *argv);

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define T9(...) run_t9(NULL, ARGS(__VA_ARGS__), "")

/* In these and below, `inputs` is paths and options, separated by spaces. */
struct outcome sql(const char *inputs, const char *query);
struct outcome analyze(const char *inputs);

/* The output of a run that has to succeed. */
const char *output_at(const char *file, int line, struct outcome run);
#define output_of(run) output_at(HERE, run)

/* checks.c */

/* The rows of a query, as CSV with no header and no final newline. NULL is an empty cell. */
const char *rows_at(const char *file, int line, const char *inputs, const char *query);
#define rows_of(inputs, query) rows_at(HERE, inputs, query)

/* The output of `analyze --format json`. */
#define report_of(inputs) output_of(run_t9(NULL, ARGS("analyze", "--format", "json"), inputs))

/*
 * Runs a query in this process, with :json bound. The table `findings` has a report's analyzer,
 * rule, severity, file, line, start_ns, dur_ns, message, advice, runtime, process_id and subject
 * (the options for `explain`). `absorbed` has the same of those under "also", and `all_findings`
 * has both. Cells are separated by commas.
 */
const char *json_query(const char *json, const char *query);

/* The value at a path such as "$.inputs[0].path", or "null". A missing one gives "missing". */
const char *json_at(const char *json, const char *path);

void check_text(const char *file, int line, const char *actual, const char *expected,
                const char *context);
void check_contains(const char *file, int line, const char *text, const char *part, bool wanted);
void check_refused(const char *file, int line, struct outcome run, int status, const char *part);
void check_generated(const char *file, int line, const char *name, const char *actual);

#define assert_text(actual, expected) check_text(HERE, actual, expected, #actual)
#define assert_contains(text, part) check_contains(HERE, text, part, true)

/* It also fails if the text is empty, or is what json_at() gives for no value. */
#define assert_lacks(text, part) check_contains(HERE, text, part, false)

/* The run ended with `status`, printed no results, and said `part` on standard error. */
#define assert_refused(run, status, part) check_refused(HERE, run, status, part)

#define assert_sql(inputs, query, expected)                                                        \
    check_text(HERE, rows_of(inputs, query), expected, query)

#define assert_metric(report, name, expected)                                                      \
    check_text(HERE, json_at(report, textf("$.metrics.\"%s\"", name)), expected, name)

/* `columns` of every finding, in the report's order. */
#define assert_findings(report, columns, expected)                                                 \
    check_text(HERE, json_query(report, "SELECT " columns " FROM findings"), expected, columns)

/* `columns` of the findings that others absorbed, sorted. */
#define assert_absorbed(report, columns, expected)                                                 \
    check_text(HERE, json_query(report, "SELECT " columns " FROM absorbed ORDER BY 1"), expected,  \
               columns)

/* Compares with one of the project's files, or rewrites that under UPDATE_GOLDEN=1. */
#define assert_generated(path, actual) check_generated(HERE, path, actual)
#define assert_golden(name, actual) assert_generated(textf("tests/golden/%s", name), actual)

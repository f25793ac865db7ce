#include "support/test.h"

#include <sqlite3.h>
#include <stdlib.h>

#define FINDING_COLUMNS                                                                            \
    "f.value ->> 'analyzer' AS analyzer, f.value ->> 'rule' AS rule,"                              \
    " f.value ->> 'severity' AS severity, f.value ->> 'file' AS file,"                             \
    " f.value ->> 'line' AS line, f.value ->> 'start_ns' AS start_ns,"                             \
    " f.value ->> 'dur_ns' AS dur_ns, f.value ->> 'message' AS message,"                           \
    " f.value ->> 'advice' AS advice, f.value ->> 'runtime' AS runtime,"                           \
    " f.value ->> 'process_id' AS process_id, f.value ->> 'explain' AS subject"

#define FINDINGS_TABLE                                                                             \
    "WITH findings AS (SELECT " FINDING_COLUMNS " FROM json_each(:json, '$.findings') f),"         \
    " absorbed AS (SELECT " FINDING_COLUMNS " FROM json_each(:json, '$.findings') leader,"         \
    " json_each(leader.value, '$.also') f),"                                                       \
    " all_findings AS (SELECT * FROM findings UNION ALL SELECT * FROM absorbed) "

const char *rows_at(const char *file, int line, const char *inputs, const char *query)
{
    const char *rows = strchr(output_at(file, line, sql(inputs, query)), '\n');
    if (!rows || !text_ends_with(rows, "\n"))
        fail_at(file, line, "%s\nprinted no header, or an unfinished line", query);
    return textf("%.*s", (int)MAX(strlen(rows), 2) - 2, rows + 1);
}

static void add_row(struct buf *rows, sqlite3_stmt *statement)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *cell = (const char *)sqlite3_column_text(statement, i);
        buf_printf(rows, "%s%s", i > 0 ? "," : "", cell ? cell : "");
    }
}

const char *json_query(const char *json, const char *query)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    struct buf *rows = new_buf();
    int status = sqlite3_open(":memory:", &db);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(db, textf(FINDINGS_TABLE "%s", query), -1, &statement, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_bind_text(statement, 1, json, -1, NULL);
    for (int count = 0; status == SQLITE_OK || status == SQLITE_ROW; count++) {
        status = sqlite3_step(statement);
        if (status == SQLITE_ROW) {
            buf_add_string(rows, count > 0 ? "\n" : "");
            add_row(rows, statement);
        }
    }
    const char *message = textf("%s", sqlite3_errmsg(db));
    sqlite3_finalize(statement);
    sqlite3_close(db);
    if (status != SQLITE_DONE)
        fail_at(HERE, "%s: %s, on\n%.2000s", query, message, json);
    return buf_string(rows);
}

const char *json_at(const char *json, const char *path)
{
    return json_query(
        json, textf("SELECT coalesce(:json ->> '%s', :json -> '%s', 'missing')", path, path));
}

void check_text(const char *file, int line, const char *actual, const char *expected,
                const char *context)
{
    if (!text_equal(actual, expected))
        fail_at(file, line, "%s\n--- expected\n%.2000s\n--- actual\n%.2000s", context, expected,
                actual);
}

void check_contains(const char *file, int line, const char *text, const char *part, bool wanted)
{
    bool is_absent = !*text || text_equal(text, "missing") || text_equal(text, "null");
    if (!wanted && is_absent)
        fail_at(file, line, "there is no text to lack \"%s\", only \"%s\"", part, text);
    if ((strstr(text, part) != NULL) != wanted)
        fail_at(file, line, "%s \"%s\" in:\n%.4000s", wanted ? "no" : "unwanted", part, text);
}

void check_refused(const char *file, int line, struct outcome run, int status, const char *part)
{
    if (run.status != status || *run.out || !strstr(run.err, part))
        fail_at(file, line,
                "%s\nshould exit with %d, say \"%s\" and print no results, but exited with %d\n"
                "--- standard output\n%.2000s\n--- standard error\n%s",
                run.command, status, part, run.status, run.out, run.err);
}

void check_generated(const char *file, int line, const char *name, const char *actual)
{
    const char *path = project_path(name);
    if (text_equal(getenv("UPDATE_GOLDEN"), "1"))
        write_text(path, actual);
    if (text_equal(buf_string(read_file(path)), actual))
        return;
    struct outcome diff = run_program(NULL, ARGS("diff", "-u", path, write_text("actual", actual)));
    fail_at(file, line, "%s\nIf the change is meant, run `make test UPDATE_GOLDEN=1`.", diff.out);
}

/*
 * Checks that a database has the tables and views that t9 would have made, so that no query of
 * t9's can run someone else's SQL. What a user has added beside them is left alone.
 */
#include "containers/intern.h"
#include "saved/saved.h"
#include "sql/query.h"
#include "text/text.h"

#include <string.h>

/* Copies one statement, with a space for each run of blanks and comments. Returns what follows. */
static const char *take_statement(struct buf *out, const char *sql)
{
    buf_truncate(out, 0);
    for (bool is_apart = false; *sql && *sql != ';';) {
        size_t skipped = text_starts_with(sql, "--") ? strcspn(sql, "\n") : strspn(sql, " \n");
        if (!skipped && is_apart)
            buf_separate(out, " ");
        if (!skipped)
            buf_add_char(out, *sql++);
        is_apart = skipped > 0;
        sql += skipped;
    }
    return sql + (*sql == ';');
}

static bool require_statements(const struct interner *present, const char *schema,
                               const char *writer, struct error *err)
{
    struct buf statement = {0};
    bool ok = true;
    for (const char *rest = schema; ok && *rest;) {
        rest = take_statement(&statement, rest);
        const char *text = buf_string(&statement);
        if (!text_starts_with(text, "CREATE ") || interner_find(present, text, statement.length))
            continue;
        const char *name = strchr(text + strlen("CREATE "), ' ') + 1;
        ok = FAIL(err, STATUS_IO, "'%.*s' is missing, or is not as '%s' wrote it",
                  (int)strcspn(name, " ("), name, writer);
    }
    buf_release(&statement);
    return ok;
}

/* A table of such a name would stand in for one of SQLite's functions. */
static bool is_reserved(const char *name)
{
    return sqlite3_strlike("pragma\\_%", name, '\\') == 0 ||
           sqlite3_stricmp(name, "json_each") == 0 || sqlite3_stricmp(name, "json_tree") == 0;
}

/* SQLite notices a missing page, but reads the missing part of a short last page as zeros. */
static bool require_whole_pages(sqlite3 *db, struct error *err)
{
    struct grid page = {0}, journal = {0};
    sqlite3_file *file;
    sqlite3_int64 bytes = 0;
    sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    file->pMethods->xFileSize(file, &bytes);
    bool ok = query_run(db, "PRAGMA page_size", NULL, &page, err) &&
              query_run(db, "PRAGMA journal_mode", NULL, &journal, err);
    /* In WAL mode, a write that failed halfway is redone from the log. */
    if (ok && bytes % grid_cell(&page, 0, 0)->integer != 0 &&
        !text_equal(grid_cell(&journal, 0, 0)->text, "wal"))
        ok = FAIL(err, STATUS_IO, "the database is cut short");
    grid_release(&page);
    grid_release(&journal);
    return ok;
}

bool verify_statements(sqlite3 *db, const char *schema, const char *writer, struct error *err)
{
    if (!require_whole_pages(db, err))
        return false;
    struct grid objects = {0};
    struct interner present = {0};
    struct buf statement = {0};
    bool ok = query_run(db, "SELECT printf('%s', name), printf('%s', sql) FROM sqlite_master", NULL,
                        &objects, err);
    for (size_t row = 0; ok && row < grid_rows(&objects); row++) {
        const char *name = grid_cell(&objects, row, 0)->text;
        const char *sql = grid_cell(&objects, row, 1)->text;
        take_statement(&statement, sql ? sql : "");
        interner_add(&present, buf_string(&statement), statement.length);
        if (name && is_reserved(name))
            ok = FAIL(err, STATUS_IO, "'%s' hides a function of SQLite's", name);
    }
    ok = ok && require_statements(&present, schema, writer, err);
    buf_release(&statement);
    interner_release(&present);
    grid_release(&objects);
    return ok || FAIL_IN(err, "the database's schema was changed");
}

bool saved_verify_schema(sqlite3 *db, int version, struct error *err)
{
    struct buf schema = {0};
    saved_add_schema(&schema, version);
    bool ok = verify_statements(db, schema.data, "t9 import", err);
    buf_release(&schema);
    return ok;
}

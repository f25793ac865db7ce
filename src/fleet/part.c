#include "fleet/part.h"

#include "text/secrets.h"
#include "text/text.h"

#include <string.h>

static bool fail(sqlite3 *part, struct error *err)
{
    return FAIL(err, STATUS_IO, "%s", sqlite3_errmsg(part));
}

void part_add_image(struct buf *image, sqlite3 *part)
{
    if (sqlite3_exec(part, "COMMIT", NULL, NULL, NULL) != SQLITE_OK)
        mem_require(NULL); /* only memory can fail, as the part is in memory */
    sqlite3_int64 size;
    unsigned char *bytes = mem_require(sqlite3_serialize(part, "main", &size, 0));
    buf_add(image, bytes, (size_t)size);
    sqlite3_free(bytes);
}

/* A part keeps its statements, so that each is compiled once. This finds one, or gives NULL. */
static sqlite3_stmt *find_statement(sqlite3 *part, const char *verb, const char *table)
{
    sqlite3_stmt *statement = NULL;
    while ((statement = sqlite3_next_stmt(part, statement))) {
        const char *sql = sqlite3_sql(statement);
        if (text_starts_with(sql, verb) && text_starts_with(sql += strlen(verb), table) &&
            sql[strlen(table)] == ' ')
            break;
    }
    return statement;
}

/* Returns the statement "VERB TABLE" with that many values, or NULL on failure. */
static sqlite3_stmt *part_statement(sqlite3 *part, const char *verb, const char *table,
                                    size_t values)
{
    sqlite3_stmt *statement = find_statement(part, verb, table);
    if (statement)
        return statement;
    struct buf sql = {0};
    buf_printf(&sql, "%s%s ", verb, table);
    for (size_t i = 0; i < values; i++)
        buf_printf(&sql, "%s?%s", i == 0 ? "VALUES (" : "", i + 1 < values ? ", " : ")");
    sqlite3_prepare_v2(part, sql.data, -1, &statement, NULL);
    buf_release(&sql);
    return statement;
}

static bool run_statement(sqlite3 *part, sqlite3_stmt *statement, struct error *err)
{
    if (!statement)
        return fail(part, err);
    bool ok = sqlite3_step(statement) == SQLITE_DONE || fail(part, err);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return ok;
}

bool part_empty(sqlite3 *part, struct error *err)
{
    struct grid names = {0};
    bool ok =
        (sqlite3_exec(part, "BEGIN", NULL, NULL, NULL) == SQLITE_OK || fail(part, err)) &&
        query_run(part, "SELECT name FROM sqlite_master WHERE type = 'table'", NULL, &names, err);
    VEC_EACH (name, names.cells)
        ok = ok && run_statement(part, part_statement(part, "DELETE FROM ", name->text, 0), err);
    grid_release(&names);
    return ok;
}

void part_close(sqlite3 *part)
{
    for (sqlite3_stmt *statement; part && (statement = sqlite3_next_stmt(part, NULL));)
        sqlite3_finalize(statement);
    sqlite3_close(part);
}

bool part_insert(sqlite3 *part, const char *table, const struct cell *cells, size_t count,
                 const struct buf *blob, struct error *err)
{
    sqlite3_stmt *statement =
        part_statement(part, "INSERT OR IGNORE INTO ", table, count + (blob != NULL));
    for (size_t i = 0; statement && i < count; i++)
        query_bind_cell(statement, (int)i + 1, cells[i]);
    if (statement && blob)
        sqlite3_bind_blob64(statement, (int)count + 1, blob->data, blob->length, SQLITE_STATIC);
    return run_statement(part, statement, err);
}

bool part_add_failure(sqlite3 *part, const char *path, const char *kind, const char *message,
                      struct error *err)
{
    struct buf masked = {0};
    secrets_mask(&masked, message);
    bool ok = PART_INSERT(part, "problems", err, cell_integer(0), cell_text(path), cell_text(kind),
                          cell_text(buf_string(&masked)), cell_integer(1));
    buf_release(&masked);
    return ok;
}

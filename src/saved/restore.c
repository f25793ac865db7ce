/* A database may come from anyone, so neither its schema nor its values are trusted. */
#include "model/check.h"
#include "model/table.h"
#include "saved/saved.h"
#include "sql/query.h"

#include <inttypes.h>

static bool fail_damaged(sqlite3 *db, struct error *err)
{
    return FAIL(err, STATUS_IO, "the database cannot be read: %s", sqlite3_errmsg(db));
}

/* Uses a PRAGMA statement, since the file could have a view named like the pragma's function. */
static bool read_pragma(sqlite3 *db, const char *pragma, int64_t *value, struct error *err)
{
    struct grid row = {0};
    bool ok = query_run(db, pragma, NULL, &row, err);
    *value = ok ? grid_cell(&row, 0, 0)->integer : 0;
    grid_release(&row);
    return ok || FAIL_IN(err, "the database cannot be read");
}

static bool check_identity(sqlite3 *db, struct error *err)
{
    int64_t application, version;
    if (!read_pragma(db, "PRAGMA application_id", &application, err) ||
        !read_pragma(db, "PRAGMA user_version", &version, err))
        return false;
    if (application == FLEET_APPLICATION_ID)
        return FAIL(
            err, STATUS_IO,
            "a fleet database; give it as a plain file to 't9 fleet', or alone to 't9 sql'");
    if (application != SAVED_APPLICATION_ID)
        return FAIL(err, STATUS_IO, "a SQLite database, but not one that 't9 import' wrote");
    if (version < 1 || version > SAVED_FORMAT_VERSION)
        return FAIL(err, STATUS_IO, "database format version %" PRId64 "; this t9 reads up to %d",
                    version, SAVED_FORMAT_VERSION);
    return true;
}

int saved_version(sqlite3 *db)
{
    int64_t version;
    struct error ignored = {0};
    return read_pragma(db, "PRAGMA user_version", &version, &ignored) ? (int)version : 0;
}

static int open_input(const struct database_input *input, sqlite3 **db)
{
    if (input->image.length == 0)
        return sqlite_open_path(input->path, db, SQLITE_OPEN_READONLY);
    sqlite3_int64 size = (sqlite3_int64)input->image.length;
    int result = sqlite3_open(":memory:", db);
    if (result != SQLITE_OK)
        return result;
    return sqlite3_deserialize(*db, "main", (unsigned char *)input->image.data, size, size,
                               SQLITE_DESERIALIZE_READONLY);
}

void saved_distrust(sqlite3 *db)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(db, (const char *[]){"json_each", "json_tree", NULL});
    sqlite3_exec(db, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
}

sqlite3 *saved_open(const struct database_input *input, struct error *err)
{
    sqlite3 *db;
    bool ok = open_input(input, &db) == SQLITE_OK || fail_damaged(db, err);
    if (ok)
        saved_distrust(db);
    if (ok && check_identity(db, err) && saved_verify_schema(db, saved_version(db), err))
        return db;
    err->status = STATUS_IO;
    sqlite3_close(db);
    return NULL;
}

static bool restore_cell(sqlite3_stmt *source, int index, struct model *model,
                         const struct column *column, void *row)
{
    int type = sqlite3_column_type(source, index);
    if (type == SQLITE_NULL)
        return cell_set(model, column, row, NULL_INT);
    if (!column_is_text(column))
        return type == SQLITE_INTEGER &&
               cell_set(model, column, row, sqlite3_column_int64(source, index));
    const char *text = mem_require((void *)sqlite3_column_text(source, index));
    size_t length = (size_t)sqlite3_column_bytes(source, index);
    int64_t code = column->labels ? column_code(column, model, text, length)
                                  : strings_add_text(&model->strings, text, length);
    return code != NULL_INT && cell_set(model, column, row, code);
}

static bool restore_row(sqlite3_stmt *source, struct model *model, const struct table *table,
                        uint64_t columns, struct error *err)
{
    struct vec *rows = table_rows(table, model);
    vec_extend(rows, rows->count + 1, table->row_size);
    void *row = table_row(table, model, rows->count - 1);
    for (size_t i = 0, index = 0; i < table->column_count; i++) {
        if (columns >> i & 1 && !restore_cell(source, (int)index++, model, &table->columns[i], row))
            return FAIL(err, STATUS_IO, "row %zu of %s has a value that %s cannot hold",
                        rows->count, table->name, table->columns[i].name);
    }
    return true;
}

bool saved_restore_table(sqlite3 *db, struct model *model, const struct table *table, int version,
                         uint64_t columns, struct error *err)
{
    struct buf sql = {0};
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (columns >> i & 1)
            buf_printf(&sql, "%s %s", sql.length ? "," : "SELECT",
                       column->since > version ? "NULL" : column->name);
    }
    /* An index would give the rows in another order. */
    buf_printf(&sql, " FROM main.%s NOT INDEXED", table->name);
    sqlite3_stmt *source;
    int result = sqlite3_prepare_v2(db, sql.data, -1, &source, NULL);
    bool ok = result == SQLITE_OK || fail_damaged(db, err);
    while (ok && (result = sqlite3_step(source)) == SQLITE_ROW)
        ok = restore_row(source, model, table, columns, err);
    ok = ok && (result == SQLITE_DONE || fail_damaged(db, err));
    sqlite3_finalize(source);
    buf_release(&sql);
    return ok;
}

bool saved_restore(sqlite3 *db, struct model *model, struct error *err)
{
    int version = saved_version(db);
    EACH_TABLE (table) {
        if (!table->is_rollup && table->since <= version &&
            !saved_restore_table(db, model, table, version, UINT64_MAX, err))
            return false;
    }
    if (!model_check(model, version, err))
        return false;
    saved_upgrade(model, version);
    return true;
}

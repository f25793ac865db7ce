/*
 * SQLite looks for a name among temporary objects first, so those can stand in for the file's
 * tables. A user's view in the file still reads the file's own tables, as it always did.
 */
#include "model/table.h"
#include "saved/saved.h"
#include "sql/query.h"
#include "sql/vtab.h"

#define MODULE_PREFIX "t9_restored_"

/* A name that t9 added after the file was written may already name one of the user's objects. */
static bool is_users_name(sqlite3 *db, const char *name, int since)
{
    if (since <= saved_version(db))
        return false;
    char *query = mem_require(sqlite3_mprintf("SELECT 1 FROM main.%s", name));
    sqlite3_stmt *statement;
    bool exists = sqlite3_prepare_v2(db, query, -1, &statement, NULL) == SQLITE_OK;
    sqlite3_finalize(statement);
    sqlite3_free(query);
    return exists;
}

bool saved_overlay(sqlite3 *db, struct model *model, struct error *err)
{
    struct buf sql = {0};
    EACH_TABLE (table) {
        if (!is_users_name(db, table->name, table->since))
            buf_printf(&sql, "CREATE VIRTUAL TABLE temp.%s USING " MODULE_PREFIX "%s;", table->name,
                       table->name);
    }
    for (const struct table_view *view = table_views; view->name; view++) {
        if (!is_users_name(db, view->name, view->since))
            buf_printf(&sql, "CREATE TEMP VIEW %s AS %s;", view->name, view->query);
    }
    bool ok = (vtab_register(db, model, MODULE_PREFIX, NULL) || query_fail(db, err)) &&
              query_execute(db, buf_string(&sql), err);
    buf_release(&sql);
    return ok;
}

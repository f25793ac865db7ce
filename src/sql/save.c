#include "base/embedded.h"
#include "model/table.h"
#include "sql/saved.h"
#include "sql/vtab.h"

#define SOURCE_PREFIX "model_"

int sqlite_open_path(const char *path, sqlite3 **db, int flags)
{
    struct buf plain = {0};
    buf_printf(&plain, "%s%s", *path == '/' ? "" : "./", path);
    int result = sqlite3_open_v2(plain.data, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&plain);
    return result;
}

/* The file is not in place until it is complete, so it needs no journal. */
static void add_script(struct buf *sql)
{
    buf_printf(sql,
               "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16384;"
               "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;\n",
               SAVED_APPLICATION_ID, SAVED_FORMAT_VERSION);
    buf_add_string(sql, embedded_file("schemas/tables.sql")->text);
    for (const struct table *table = tables; table->name; table++)
        buf_printf(sql, "INSERT INTO %s SELECT * FROM " SOURCE_PREFIX "%s;\n", table->name,
                   table->name);
    buf_add_string(sql, embedded_file("schemas/views.sql")->text);
    buf_add_string(sql, embedded_file("schemas/indexes.sql")->text);
    buf_add_string(sql, "PRAGMA analysis_limit = 10000; ANALYZE; COMMIT;");
}

bool saved_write(struct model *model, const char *path, struct error *err)
{
    sqlite3 *db;
    struct buf sql = {0};
    add_script(&sql);
    bool ok = sqlite_open_path(path, &db, SQLITE_OPEN_READWRITE) == SQLITE_OK &&
              vtab_register(db, model, SOURCE_PREFIX) &&
              sqlite3_exec(db, sql.data, NULL, NULL, NULL) == SQLITE_OK;
    if (!ok)
        error_set(err, STATUS_IO, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    buf_release(&sql);
    return ok;
}

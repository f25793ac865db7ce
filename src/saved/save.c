/* SQLite makes the file and its schema, fill.c fills in the rows, and SQLite takes statistics. */
#include "base/embedded.h"
#include "saved/btree.h"
#include "saved/fill.h"
#include "saved/saved.h"
#include "sql/query.h"
#include "text/text.h"

/* The file is not in place until it is complete, so it needs no journal. */
#define UNSAFE_AND_FAST "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"

/* An index's `columns` are separated by spaces. */
static const char list_trees[] =
    "SELECT name, iif(tbl_name = 'poll_rows', 'polls', tbl_name) AS source, rootpage,"
    " (SELECT group_concat(name, ' ') FROM pragma_index_info(s.name)) AS columns,"
    " sql LIKE '% WHERE %' AS is_partial,"
    " tbl_name IN (SELECT tbl_name FROM sqlite_master WHERE type = 'index') AS is_indexed"
    " FROM sqlite_master s WHERE rootpage > 0";

/*
 * SQLite expects 1 in 4 rows to pass a threshold and 1 in 64 to lie in a range, so it would rather
 * walk a range of time, however long. But a threshold on a duration picks out the few long polls.
 * The planner takes the size of a partial index from its statistics, so that size is understated
 * until the index wins. The other indexes get the exact count in place of ANALYZE's estimate.
 * ANALYZE sees only the shortest durations, which repeat, and so would suggest a skip-scan.
 */
static const char adjust_statistics[] =
    "UPDATE sqlite_stat1"
    " SET stat = (1 + (SELECT max(poll_id) FROM poll_rows) / iif(idx = 'polls_by_duration', 32, 1))"
    " || substr(stat, instr(stat, ' ')) WHERE tbl = 'poll_rows';"
    "UPDATE sqlite_stat1 SET stat = stat || ' noskipscan' WHERE tbl = 'poll_rows';";

int sqlite_open_path(const char *path, sqlite3 **db, int flags)
{
    struct buf plain = {0};
    buf_printf(&plain, "%s%s", *path == '/' ? "" : "./", path);
    int result = sqlite3_open_v2(plain.data, db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&plain);
    return result;
}

/* `trees`, unless it is NULL, gets the file's tables and indexes. */
static bool run_script(const char *path, const char *script, struct grid *trees, struct error *err)
{
    sqlite3 *db;
    bool ok = sqlite_open_path(path, &db, SQLITE_OPEN_READWRITE) == SQLITE_OK &&
              sqlite3_exec(db, script, NULL, NULL, NULL) == SQLITE_OK &&
              (!trees || query_run(db, list_trees, NULL, trees, err));
    if (!ok)
        error_set(err, STATUS_IO, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return ok;
}

static bool create_schema(const char *path, struct grid *trees, struct error *err)
{
    struct buf sql = {0};
    buf_printf(&sql,
               "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;" UNSAFE_AND_FAST
               "PRAGMA user_version = %d; BEGIN;\n",
               BTREE_PAGE_SIZE, SAVED_FORMAT_VERSION);
    saved_add_schema(&sql, SAVED_FORMAT_VERSION);
    buf_printf(&sql, "%sCOMMIT;", embedded_file("schemas/indexes.sql")->text);
    bool ok = run_script(path, sql.data, trees, err);
    buf_release(&sql);
    return ok;
}

/* For a table without an index, ANALYZE would read every page only to count the rows. */
static void add_statistics(struct buf *sql, const struct model *model, const struct grid *trees)
{
    buf_add_string(sql, "PRAGMA analysis_limit = 10000; ANALYZE spawn_locs;");
    for (size_t row = 0; row < grid_rows(trees); row++) {
        const char *name = grid_get(trees, row, "name").text;
        if (grid_get(trees, row, "columns").text)
            buf_printf(sql, "ANALYZE %s;", name);
        if (grid_get(trees, row, "is_indexed").integer)
            continue;
        EACH_TABLE (table) {
            if (text_equal(table->name, name) && table_rows(table, model)->count > 0)
                buf_printf(sql, "INSERT INTO sqlite_stat1 VALUES ('%s', NULL, '%zu');", name,
                           table_rows(table, model)->count);
        }
    }
    buf_add_string(sql, adjust_statistics);
}

/* The application id is written last, so that what `kill -9` leaves cannot pass for a database. */
bool saved_write(struct model *model, const char *path, struct error *err)
{
    struct grid trees = {0};
    struct buf finish = {0};
    buf_add_string(&finish, UNSAFE_AND_FAST "BEGIN;");
    bool ok = create_schema(path, &trees, err) && fill_trees(path, model, &trees, &finish, err);
    if (ok)
        add_statistics(&finish, model, &trees);
    buf_printf(&finish, "COMMIT; PRAGMA application_id = %d;", SAVED_APPLICATION_ID);
    ok = ok && run_script(path, finish.data, NULL, err);
    buf_release(&finish);
    grid_release(&trees);
    return ok;
}

#include "fleet/store.h"

#include "base/embedded.h"
#include "fleet/histogram.h"
#include "output/outfile.h"
#include "sql/connection.h"
#include "sql/saved.h"
#include "text/secrets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FORMAT_VERSION = 1,       /* as in schemas/fleet.sql */
    APPLICATION_ID_WORD = 17, /* in SQLite's header */
    LOCK_WAIT_MS = 60000,
};

static const char *schema(void)
{
    return embedded_file("schemas/fleet.sql")->text;
}

static bool fail(sqlite3 *db, struct error *err)
{
    return FAIL(err, STATUS_IO, "%s", sqlite3_errmsg(db));
}

static bool execute(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || fail(db, err);
}

static sqlite3 *keep_if(bool ok, sqlite3 *db)
{
    if (!ok)
        sqlite3_close(db);
    return ok ? db : NULL;
}

bool is_fleet_database(const char *path)
{
    uint32_t head[APPLICATION_ID_WORD + 1];
    FILE *file = input_kind(path) == INPUT_DATABASE ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool is_long_enough = fread(head, sizeof head, 1, file) == 1;
    fclose(file);
    return is_long_enough && ntohl(head[APPLICATION_ID_WORD]) == FLEET_APPLICATION_ID;
}

static bool check_version(sqlite3 *db, struct error *err)
{
    struct grid row = {0};
    bool ok = query_run(db, "PRAGMA user_version", NULL, &row, err);
    int64_t version = ok ? grid_cell(&row, 0, 0)->integer : 0;
    grid_release(&row);
    return ok && (version == FORMAT_VERSION ||
                  FAIL(err, STATUS_IO, "fleet format version %" PRId64 "; this t9 reads up to %d",
                       version, FORMAT_VERSION));
}

static sqlite3 *open_checked(const char *path, int flags, struct error *err)
{
    sqlite3 *db;
    bool ok = sqlite_open_path(path, &db, flags) == SQLITE_OK || fail(db, err);
    if (ok) {
        saved_distrust(db);
        sqlite3_busy_timeout(db, LOCK_WAIT_MS);
    }
    ok = ok && check_version(db, err) && verify_statements(db, schema(), "t9 fleet", err);
    if (!ok) {
        err->status = STATUS_IO;
        error_prefix(err, "%s", path);
    }
    return keep_if(ok, db);
}

sqlite3 *store_open(const char *path, struct error *err)
{
    return open_checked(path, SQLITE_OPEN_READONLY, err);
}

/* SQLite takes "" for a temporary file, and ":memory:" for none. */
static sqlite3 *open_empty(const char *name, struct error *err)
{
    sqlite3 *db;
    bool ok = sqlite3_open(name, &db) == SQLITE_OK || fail(db, err);
    return keep_if(ok && execute(db, schema(), err), db);
}

/* An empty file, as from mktemp, has nothing to lose. */
static bool create_if_missing(const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !(S_ISREG(status.st_mode) && status.st_size == 0))
        return is_fleet_database(path) ||
               FAIL(err, STATUS_USAGE, "%s is not a fleet database; writing there would destroy it",
                    path);
    sqlite3 *empty = part_new(err);
    if (!empty)
        return false;
    struct buf image = {0};
    part_add_image(&image, empty);
    sqlite3_close(empty);
    bool ok = outfile_write(path, image.data, image.length, err);
    buf_release(&image);
    return ok;
}

sqlite3 *store_open_for_merging(const char *path, struct error *err)
{
    if (!path)
        return open_empty("", err);
    sqlite3 *db =
        create_if_missing(path, err) ? open_checked(path, SQLITE_OPEN_READWRITE, err) : NULL;
    /* With a log, a commit need not wait for the disk. */
    return keep_if(
        db && (execute(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", err) ||
               FAIL_IN(err, "cannot write %s", path)),
        db);
}

void store_settle(sqlite3 *db)
{
    sqlite3_exec(db, "DROP TABLE temp.won; DROP TABLE temp.lost; DROP TABLE temp.touched", NULL,
                 NULL, NULL);
    /* This fails while another program has it open, and the log then does no harm. */
    sqlite3_busy_timeout(db, 0);
    sqlite3_exec(db, "PRAGMA main.journal_mode = DELETE", NULL, NULL, NULL);
}

static bool merge_attached(sqlite3 *db, struct error *err)
{
    /* A write that changes nothing waits for the lock on `main`, and takes none on `part`. */
    bool ok = execute(db, "BEGIN; DELETE FROM main.runs WHERE 0", err) &&
              execute(db, embedded_file("src/fleet/merge.sql")->text, err) &&
              execute(db, "COMMIT", err);
    if (!ok)
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return ok && execute(db, "DETACH part", err);
}

bool store_merge_file(sqlite3 *db, const char *path, struct error *err)
{
    sqlite3 *checked = store_open(path, err);
    if (!checked)
        return false;
    sqlite3_close(checked);
    char *attach =
        mem_require(sqlite3_mprintf("ATTACH '%s%q' AS part", *path == '/' ? "" : "./", path));
    saved_distrust(db);
    bool ok = execute(db, attach, err) && merge_attached(db, err);
    sqlite3_free(attach);
    return ok || FAIL_IN(err, "cannot merge %s", path);
}

bool store_merge_image(sqlite3 *db, const struct buf *image, struct error *err)
{
    sqlite3_int64 size = (sqlite3_int64)image->length;
    bool ok = execute(db, "ATTACH ':memory:' AS part", err);
    if (ok) {
        /* SQLite gets a copy, since a merge that fails leaves it attached. */
        void *copy =
            memcpy(mem_require(sqlite3_malloc64(image->length)), image->data, image->length);
        unsigned flags = SQLITE_DESERIALIZE_READONLY | SQLITE_DESERIALIZE_FREEONCLOSE;
        ok = (sqlite3_deserialize(db, "part", copy, size, size, flags) == SQLITE_OK ||
              fail(db, err)) &&
             merge_attached(db, err);
    }
    return ok || FAIL_IN(err, "cannot save a summary");
}

bool store_equip(sqlite3 *db, struct error *err)
{
    /* Small caches keep memory flat. Sorting spills at the size of the first. */
    return execute(db, "PRAGMA main.cache_size = -256; PRAGMA temp.cache_size = -512", err) &&
           (histogram_functions_register(db) || fail(db, err)) && connection_equip(db, err);
}

sqlite3 *part_new(struct error *err)
{
    return open_empty(":memory:", err);
}

void part_add_image(struct buf *image, sqlite3 *part)
{
    sqlite3_int64 size;
    unsigned char *bytes = mem_require(sqlite3_serialize(part, "main", &size, 0));
    buf_add(image, bytes, (size_t)size);
    sqlite3_free(bytes);
}

static void bind_cell(sqlite3_stmt *statement, int index, struct cell cell)
{
    if (cell.type == CELL_INTEGER)
        sqlite3_bind_int64(statement, index, cell.integer);
    else if (cell.type == CELL_REAL)
        sqlite3_bind_double(statement, index, cell.real);
    else if (cell.type == CELL_TEXT)
        sqlite3_bind_text(statement, index, cell.text, -1, SQLITE_STATIC);
}

bool part_insert(sqlite3 *part, const char *table, const struct cell *cells, size_t count,
                 const struct buf *blob, struct error *err)
{
    struct buf sql = {0};
    buf_printf(&sql, "INSERT OR IGNORE INTO %s VALUES (?", table);
    for (size_t i = 1; i < count + (blob != NULL); i++)
        buf_add_string(&sql, ", ?");
    buf_add_char(&sql, ')');
    sqlite3_stmt *statement;
    bool ok = sqlite3_prepare_v2(part, sql.data, -1, &statement, NULL) == SQLITE_OK;
    for (size_t i = 0; ok && i < count; i++)
        bind_cell(statement, (int)i + 1, cells[i]);
    if (ok && blob)
        sqlite3_bind_blob64(statement, (int)count + 1, blob->data, blob->length, SQLITE_STATIC);
    ok = (ok && sqlite3_step(statement) == SQLITE_DONE) || fail(part, err);
    sqlite3_finalize(statement);
    buf_release(&sql);
    return ok;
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

#include "fleet/store.h"

#include "base/embedded.h"
#include "dataset/connection.h"
#include "fleet/histogram.h"
#include "saved/saved.h"
#include "text/text.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FORMAT_VERSION = 2,       /* as in schemas/fleet.sql */
    APPLICATION_ID_WORD = 17, /* in SQLite's header */
    LOCK_WAIT_MS = 60000,
    RETRY_MS = 5,
};

/* The part of the schema that a database of that version lacks. Version 0 is an empty file. */
static const char *schema_after(int64_t version)
{
    const char *schema = embedded_file("schemas/fleet.sql")->text;
    char heading[sizeof "-- Version 2147483647."];
    snprintf(heading, sizeof heading, "-- Version %d.", (int)version + 1);
    if (version == FORMAT_VERSION)
        return schema + strlen(schema);
    return version == 0 ? schema : strstr(schema, heading);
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

static bool ask_number(sqlite3 *db, const char *query, int64_t *number, struct error *err)
{
    struct grid row = {0};
    bool ok = query_run(db, query, NULL, &row, err);
    *number = ok ? grid_cell(&row, 0, 0)->integer : 0;
    grid_release(&row);
    return ok;
}

/* SQLite takes "" for a temporary file, and ":memory:" for none. */
static sqlite3 *open_scratch(const char *name, const char *schema, struct error *err)
{
    sqlite3 *db;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok = sqlite3_open_v2(name, &db, flags, NULL) == SQLITE_OK || fail(db, err);
    return keep_if(ok && execute(db, schema, err), db);
}

/* Compares with a new database of that version, since ALTER TABLE rewrites a table's statement. */
static bool verify_schema(sqlite3 *db, int64_t version, struct error *err)
{
    char *schema =
        mem_copy_text(schema_after(0), (size_t)(schema_after(version) - schema_after(0)));
    sqlite3 *model = open_scratch(":memory:", schema, err);
    struct grid row = {0};
    bool ok =
        model &&
        query_run(model, "SELECT group_concat(sql, ';') FROM sqlite_master", NULL, &row, err) &&
        verify_statements(db, grid_cell(&row, 0, 0)->text, "t9 fleet", err);
    grid_release(&row);
    sqlite3_close(model);
    mem_free(schema);
    return ok;
}

static bool check_format(sqlite3 *db, int64_t *version, struct error *err)
{
    if (!ask_number(db, "PRAGMA user_version", version, err))
        return false;
    if (*version < 1 || *version > FORMAT_VERSION)
        return FAIL(err, STATUS_IO, "fleet format version %" PRId64 "; this t9 reads up to %d",
                    *version, FORMAT_VERSION);
    return verify_schema(db, *version, err);
}

static bool open_file(const char *path, int flags, sqlite3 **db, struct error *err)
{
    if (sqlite_open_path(path, db, flags) != SQLITE_OK)
        return fail(*db, err);
    saved_distrust(*db);
    sqlite3_busy_timeout(*db, LOCK_WAIT_MS);
    return true;
}

static sqlite3 *open_to_read(const char *path, int64_t *version, struct error *err)
{
    sqlite3 *db;
    bool ok = open_file(path, SQLITE_OPEN_READONLY, &db, err) && check_format(db, version, err);
    if (!ok) {
        err->status = STATUS_IO;
        error_prefix(err, "%s", path);
    }
    return keep_if(ok, db);
}

sqlite3 *store_open(const char *path, struct error *err)
{
    int64_t version;
    return open_to_read(path, &version, err);
}

/* If several writers start together, the first to get the lock creates or migrates the tables. */
static bool bring_up_to_date(sqlite3 *db, struct error *err)
{
    int64_t objects, version = 0;
    return execute(db, "BEGIN IMMEDIATE", err) &&
           ask_number(db, "SELECT count(*) FROM sqlite_master", &objects, err) &&
           (objects == 0 || check_format(db, &version, err)) &&
           execute(db, schema_after(version), err) && execute(db, "COMMIT", err);
}

/*
 * With a write-ahead log, a commit need not wait for the disk. Switching to it upgrades a read lock
 * to a write lock. SQLite does not wait for that, to avoid deadlock, so this retries.
 */
static bool start_log(sqlite3 *db, struct error *err)
{
    int result, waited_ms = 0;
    while ((result = sqlite3_exec(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL",
                                  NULL, NULL, NULL)) == SQLITE_BUSY &&
           waited_ms < LOCK_WAIT_MS)
        waited_ms += sqlite3_sleep(RETRY_MS);
    return result == SQLITE_OK || fail(db, err);
}

/* An empty file, as from mktemp, is safe to overwrite. SQLite drops any log that lies beside it. */
static bool check_destination(const char *path, struct error *err)
{
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0) ||
           is_fleet_database(path) ||
           FAIL(err, STATUS_USAGE, "%s is not a fleet database; writing there would destroy it",
                path);
}

/* This database need not survive a crash, and a journal file costs a hundred writes a merge. */
static sqlite3 *open_unsaved(struct error *err)
{
    sqlite3 *db = open_scratch("", "PRAGMA journal_mode = MEMORY", err);
    return keep_if(db && execute(db, schema_after(0), err), db);
}

sqlite3 *store_open_for_merging(const char *path, struct error *err)
{
    if (!path)
        return open_unsaved(err);
    if (!check_destination(path, err))
        return NULL;
    sqlite3 *db;
    bool ok = open_file(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &db, err) &&
              bring_up_to_date(db, err) && start_log(db, err);
    if (!ok) {
        err->status = STATUS_IO;
        error_prefix(err, "cannot write %s", path);
    }
    return keep_if(ok, db);
}

void store_settle(sqlite3 *db)
{
    sqlite3_exec(db,
                 "DROP TABLE temp.rivals; DROP TABLE temp.outdated; DROP TABLE temp.links;"
                 "DROP TABLE temp.joined; DROP TABLE temp.won; DROP TABLE temp.lost;"
                 "DROP TABLE temp.touched",
                 NULL, NULL, NULL);
    /* This fails while another program has the database open, and the log then does no harm. */
    sqlite3_busy_timeout(db, 0);
    sqlite3_exec(db, "PRAGMA main.journal_mode = DELETE", NULL, NULL, NULL);
    sqlite3_busy_timeout(db, LOCK_WAIT_MS);
}

static const char *describe(const char *settings)
{
    return *settings ? settings : "the default settings";
}

bool store_check_settings(sqlite3 *db, const char *settings, struct error *err)
{
    struct grid row = {0};
    bool ok =
        query_run(db, "SELECT printf('%s', settings) FROM main.runs LIMIT 1", NULL, &row, err);
    if (ok && grid_rows(&row) > 0 && !text_equal(grid_cell(&row, 0, 0)->text, settings))
        ok = FAIL(err, STATUS_USAGE,
                  "runs that were measured with %s cannot be mixed with runs measured with %s; "
                  "give the same --set and --config, or analyze the traces into a new database",
                  describe(grid_cell(&row, 0, 0)->text), describe(settings));
    grid_release(&row);
    return ok;
}

static bool check_settings_of_part(sqlite3 *db, struct error *err)
{
    struct grid row = {0};
    bool ok =
        query_run(db, "SELECT printf('%s', settings) FROM part.runs LIMIT 1", NULL, &row, err) &&
        (grid_rows(&row) == 0 || store_check_settings(db, grid_cell(&row, 0, 0)->text, err));
    grid_release(&row);
    return ok;
}

/* A write that changes nothing waits for the lock on `main`, and takes none on `part`. */
static bool begin(sqlite3 *db, struct error *err)
{
    return execute(db, "BEGIN; DELETE FROM main.runs WHERE 0", err);
}

static bool run_script(sqlite3 *db, const char *path, struct error *err)
{
    return execute(db, embedded_file(path)->text, err);
}

static bool finish(sqlite3 *db, bool ok, struct error *err)
{
    ok = ok && execute(db, "COMMIT", err);
    if (!ok)
        sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
    return ok;
}

bool store_tidy(sqlite3 *db, struct error *err)
{
    return finish(db, begin(db, err) && run_script(db, "src/fleet/tidy.sql", err), err);
}

/* Most parts have no rivals, and compiling a script costs more than running it. */
static bool merge_attached(sqlite3 *db, struct error *err)
{
    int64_t rivals = 0;
    bool ok = begin(db, err) && check_settings_of_part(db, err) &&
              run_script(db, "src/fleet/rivals.sql", err) &&
              ask_number(db, "SELECT count(*) FROM rivals", &rivals, err) &&
              (rivals == 0 || run_script(db, "src/fleet/contest.sql", err)) &&
              run_script(db, "src/fleet/merge.sql", err) &&
              (rivals == 0 || run_script(db, "src/fleet/link.sql", err));
    return finish(db, ok, err) && execute(db, "DETACH part", err);
}

static bool copy_database(sqlite3 *to, const char *name, sqlite3 *from, struct error *err)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, name, from, "main");
    bool is_done = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    return is_done || fail(to, err);
}

/* An input is never changed, so a temporary copy is migrated. */
static bool attach_migrated(sqlite3 *db, sqlite3 *old, int64_t version, struct error *err)
{
    sqlite3 *copy = open_scratch("", "", err);
    if (copy)
        saved_distrust(copy);
    bool ok = copy && copy_database(copy, "main", old, err) &&
              execute(copy, schema_after(version), err) && execute(db, "ATTACH '' AS part", err) &&
              copy_database(db, "part", copy, err);
    sqlite3_close(copy);
    return ok;
}

static bool attach_file(sqlite3 *db, const char *path, struct error *err)
{
    char *attach =
        mem_require(sqlite3_mprintf("ATTACH '%s%q' AS part", *path == '/' ? "" : "./", path));
    bool ok = execute(db, attach, err);
    sqlite3_free(attach);
    return ok;
}

bool store_merge_file(sqlite3 *db, const char *path, struct error *err)
{
    int64_t version;
    sqlite3 *checked = open_to_read(path, &version, err);
    if (!checked)
        return false;
    saved_distrust(db);
    bool ok = version == FORMAT_VERSION ? attach_file(db, path, err)
                                        : attach_migrated(db, checked, version, err);
    sqlite3_close(checked);
    return (ok && merge_attached(db, err)) || FAIL_IN(err, "cannot merge %s", path);
}

bool store_merge_image(sqlite3 *db, const char *image, size_t length, struct error *err)
{
    sqlite3_int64 size = (sqlite3_int64)length;
    bool ok = execute(db, "ATTACH ':memory:' AS part", err);
    if (ok) {
        /* SQLite gets a copy of the image, since a failed merge leaves it attached. */
        void *copy = memcpy(mem_require(sqlite3_malloc64(length)), image, length);
        unsigned flags = SQLITE_DESERIALIZE_READONLY | SQLITE_DESERIALIZE_FREEONCLOSE;
        ok = (sqlite3_deserialize(db, "part", copy, size, size, flags) == SQLITE_OK ||
              fail(db, err)) &&
             merge_attached(db, err);
    }
    return ok || FAIL_IN(err, "cannot save a summary");
}

bool store_equip(sqlite3 *db, struct error *err)
{
    /* Small caches keep memory flat. Sorting spills to disk at the size of the main cache. */
    return execute(db, "PRAGMA main.cache_size = -256; PRAGMA temp.cache_size = -512", err) &&
           (histogram_functions_register(db) || fail(db, err)) && connection_equip(db, err);
}

sqlite3 *store_open_in_memory(struct error *err)
{
    sqlite3 *db = open_scratch(":memory:", "BEGIN", err);
    return keep_if(db && execute(db, schema_after(0), err), db);
}

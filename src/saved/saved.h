/* Saved databases: ordinary SQLite files that hold the model's tables. */
#pragma once

#include "base/error.h"
#include "load/load.h"
#include "model/table.h"

#include <sqlite3.h>

enum {
    SAVED_APPLICATION_ID = 0x74396462, /* "t9db" */
    FLEET_APPLICATION_ID = 0x7439666c, /* "t9fl", as in schemas/fleet.sql */
    SAVED_FORMAT_VERSION = SCHEMA_VERSION,
};

/* layout.c: the statements that create the tables and views of a format version. */
void saved_add_schema(struct buf *sql, int version);

/* save.c: writes the model into the empty file at `path`. */
bool saved_write(struct model *model, const char *path, struct error *err);

/* restore.c: opens a database read-only. NULL if it is foreign, newer or tampered with. */
sqlite3 *saved_open(const struct database_input *input, struct error *err);

/* restore.c: the format version of a database that saved_open() accepted. */
int saved_version(sqlite3 *db);

/* verify.c: fails unless the database has every table and view of its version, unchanged. */
bool saved_verify_schema(sqlite3 *db, int version, struct error *err);

/* verify.c: the same for each CREATE of a script. `writer` is the command to name in an error. */
bool verify_statements(sqlite3 *db, const char *schema, const char *writer, struct error *err);

/* restore.c: keeps what a file declares from running on the connection. */
void saved_distrust(sqlite3 *db);

/* restore.c: loads the base tables into an empty model, and upgrades them. */
bool saved_restore(sqlite3 *db, struct model *model, struct error *err);

/* restore.c: loads some columns of one table, which are a bit each, and checks only their types. */
bool saved_restore_table(sqlite3 *db, struct model *model, const struct table *table, int version,
                         uint64_t columns, struct error *err);

/* upgrade.c: derives what a model that was restored from that format version lacks. */
void saved_upgrade(struct model *model, int version);

/*
 * overlay.c: has an older database answer from the model that was restored from it. What a user has
 * added to the file stays in reach.
 */
bool saved_overlay(sqlite3 *db, struct model *model, struct error *err);

/* Opens a path as a path, even one that SQLite would take for a URI or for ":memory:". */
int sqlite_open_path(const char *path, sqlite3 **db, int flags);

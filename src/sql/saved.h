/* Saved databases: ordinary SQLite files that hold the model's tables. */
#pragma once

#include "base/error.h"
#include "load/load.h"
#include "model/model.h"

#include <sqlite3.h>

enum {
    SAVED_APPLICATION_ID = 0x74396462, /* "t9db" */
    SAVED_FORMAT_VERSION = 1,
};

/* layout.c: the statements that create its tables, views and indexes. */
void saved_add_schema(struct buf *sql);

/* save.c: writes the model into the empty file at `path`. */
bool saved_write(struct model *model, const char *path, struct error *err);

/* restore.c: opens one read-only, refusing a foreign, newer or tampered one with NULL. */
sqlite3 *saved_open(const struct database_input *input, struct error *err);

/* verify.c: fails unless it has every table and view of saved_add_schema(), unchanged. */
bool saved_verify_schema(sqlite3 *db, struct error *err);

/* restore.c: loads the base tables into an empty model. */
bool saved_restore(sqlite3 *db, struct model *model, struct error *err);

/* Opens a path as a path, even one that SQLite would take for a URI or for ":memory:". */
int sqlite_open_path(const char *path, sqlite3 **db, int flags);

/* Fleet databases, whose tables are in schemas/fleet.sql. Opening one gives NULL on failure. */
#pragma once

#include "load/load.h"
#include "sql/query.h"

/* Whether the path is a plain file with a fleet database's application id. */
bool is_fleet_database(const char *path);

/* Opens a database read-only, in its own version. Refuses a foreign, newer or tampered one. */
sqlite3 *store_open(const char *path, struct error *err);

/* Opens a database to merge into, and creates or migrates it. NULL gives a temporary one. */
sqlite3 *store_open_for_merging(const char *path, struct error *err);

/* Opens an empty database in memory, with a transaction begun. See part.h. */
sqlite3 *store_open_in_memory(struct error *err);

/* Fails if its runs were measured with other settings. */
bool store_check_settings(sqlite3 *db, const char *settings, struct error *err);

/* Each of these happens whole or not at all, however t9 ends. They need plan_lend_functions(). */
bool store_merge_file(sqlite3 *db, const char *path, struct error *err);
bool store_merge_image(sqlite3 *db, const char *image, size_t length, struct error *err);
bool store_tidy(sqlite3 *db, struct error *err);

/* Ends the merging, so that the file stands alone again. */
void store_settle(sqlite3 *db);

/* Adds t9's SQL functions. After that, it can only be queried. */
bool store_equip(sqlite3 *db, struct error *err);

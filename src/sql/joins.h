/*
 * Joins by time. SQLite tells a table of `start_ns <= x`, but not of `start_ns + dur_ns >= x`, and
 * the first alone leaves every earlier row. Nor can the table assume the second, since a query may
 * want those rows. So where a query spells out the sum, it is replaced with END_COLUMN.
 * A sum inside a view, or in a subquery on the right of a LEFT JOIN, is not recognized.
 */
#pragma once

#include <sqlite3.h>

/* Like sqlite3_prepare_v2(). */
int joins_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, const char **tail);

/* The name that the column would have had without the replacement. The caller frees it. */
char *joins_column_name(sqlite3_stmt *statement, int column);

/* The connection's authorizer must pass on each SQLITE_READ, or else nothing is replaced. */
void joins_note_read(const char *table, const char *column);

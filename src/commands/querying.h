/* What `t9 sql` and `t9 shell` share. */
#pragma once

#include "commands/inputs.h"

/* Reads a file of SQL as UTF-8, with line feeds. "-" is standard input. */
bool read_sql_file(const char *path, struct buf *text, struct error *err);

bool request_names_fleet(const struct dataset_request *request);

/* Like dataset_open(), but a fleet's database will do too. */
bool open_for_queries(struct dataset *dataset, struct invocation *invocation,
                      struct dataset_request request, struct error *err);

/* Warns if the query reads what was not recorded, since an empty table looks like a real answer. */
bool note_unrecorded(sqlite3 *db, const char *query, struct error *err);

/* Runs the statement, and writes its exact values. */
bool write_rows(sqlite3_stmt *statement, struct destination destination, struct error *err);

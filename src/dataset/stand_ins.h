/*
 * A b-tree cannot find the rows that span an instant. So for a join by time on a saved database,
 * the columns that it reads are loaded, and virtual tables stand in for those of the file. They
 * also supply END_COLUMN, which the file lacks.
 */
#pragma once

#include "sql/query.h"

#include <sqlite3.h>

struct stand_ins;

/* For a database of the current version. Free them once it is closed. */
struct stand_ins *stand_ins_new(sqlite3 *db);
void stand_ins_free(struct stand_ins *stand_ins);

/*
 * A statement_hook whose context is the stand-ins. It sets up only those that the first statement
 * of `sql` needs.
 */
void stand_ins_choose(void *context, const char *sql, const params *values);

/* Questions about how SQLite would run a statement. The answers must change only its speed. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>

/* Whether a virtual table is searched by time, for each of many rows. */
bool plan_joins_by_time(sqlite3_stmt *statement);

/* Whether a table of a file is searched, for each of many rows, in a way that can find many. */
bool plan_may_be_quadratic(sqlite3_stmt *statement);

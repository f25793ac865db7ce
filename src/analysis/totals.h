/* How many rows a table would have without its LIMIT, so that a page can say "20 of 173". */
#pragma once

#include "analysis/report.h"

#include <sqlite3.h>

/* Counting stops just past this. */
enum { MOST_ROWS_COUNTED = 1000 };

/* Sets `rows_cut` in each table, by running again those that reached a LIMIT of their query. */
void report_count_cut_rows(struct report *report, sqlite3 *db);

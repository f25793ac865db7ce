/* Runs analyzers against a connection. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"
#include "sql/query.h"

/* Fills a zeroed report. Release it whether or not this succeeds. Every query may use `shared`. */
bool run_analyzers(sqlite3 *db, const analyzers *all, const params *shared, struct report *report,
                   struct error *err);

/* The same, but the built-in analyzers are shared with a second connection to the model, if there
 * is one. */
bool run_analyzers_on_two(sqlite3 *db, sqlite3 *second_db, const analyzers *all,
                          const params *shared, struct report *report, struct error *err);

/* As parameters for its queries. */
void analyzer_add_settings(const struct analyzer *analyzer, params *values);

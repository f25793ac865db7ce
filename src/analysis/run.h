/* Runs analyzers against a connection. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"
#include "sql/query.h"

/* Fills a zeroed report. Release it whether or not this succeeds. Every query may use `shared`. */
bool run_analyzers(sqlite3 *db, const analyzers *all, const params *shared, struct report *report,
                   struct error *err);

/* Each connection builds indexes of its own, so more would cost more than they save. */
enum { MOST_CONNECTIONS = 4 };

/* The same, but the built-in analyzers are shared among connections to one model. */
bool run_analyzers_on(sqlite3 *const *dbs, size_t count, const analyzers *all, const params *shared,
                      struct report *report, struct error *err);

/* As parameters for its queries. */
void analyzer_add_settings(const struct analyzer *analyzer, params *values);

/* Runs analyzers against a connection. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"
#include "model/model.h"
#include "sql/query.h"

/* Fills a zeroed report. Release it whether or not this succeeds. Every query may use `shared`. */
bool run_analyzers(sqlite3 *db, const analyzers *all, const params *shared, struct report *report,
                   struct error *err);

/*
 * Like run_analyzers(), but other threads connect to the model and share the built-in analyzers.
 * Call it only once for a `db`.
 */
bool run_analyzers_on(sqlite3 *db, struct model *model, const analyzers *all, const params *shared,
                      struct report *report, struct error *err);

/* For built-in analyzers of a database that lacks a trace's tables. It lists no inputs. */
bool run_analyzers_without_model(sqlite3 *db, const analyzers *all, const params *shared,
                                 struct report *report, struct error *err);

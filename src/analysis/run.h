/* Runs analyzers against a connection. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"

#include <sqlite3.h>

/* Fills a zeroed report. Release it whether or not this succeeds. Queries see `verbose` as
 * :verbose. */
bool run_analyzers(sqlite3 *db, const analyzers *all, bool verbose, struct report *report,
                   struct error *err);

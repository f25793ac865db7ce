/* The report of `t9 fleet`: the analyzers of analyzers/fleet/, on a fleet database. */
#pragma once

#include "commands/command.h"

#include <sqlite3.h>

/* The options that the report reads, besides its destinations. */
#define FLEET_REPORT_OPTIONS (OPTION(BY) | OPTION(REPORT) | OPTION(VERBOSE))

/* Adds the SQL functions that analyzers/fleet/ needs, but for those of histograms. */
bool fleet_report_equip(sqlite3 *db, struct error *err);

/* Writes it to every destination. `db` has the histogram functions, and gains temporary tables. */
bool fleet_report(const struct invocation *invocation, sqlite3 *db, struct error *err);

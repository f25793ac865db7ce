/* How a report's figures were measured, so that a gate can refuse an unlike baseline. */
#pragma once

#include "analysis/config.h"
#include "derive/select.h"
#include "text/grid.h"

#include <sqlite3.h>

/*
 * Fills a zeroed grid with rows of `name` and `value`: damaged (0 or 1), and as text or NULL, from,
 * to, frame_rules, each ANALYZER.SETTING, and ANALYZER.queries, a checksum if it is a user's.
 */
bool conditions_list(const struct config *config, const struct selection *selection, sqlite3 *db,
                     struct grid *list, struct error *err);

/* Fills the tables and indexes of a new database from the model. */
#pragma once

#include "base/error.h"
#include "containers/buf.h"
#include "model/model.h"
#include "text/grid.h"

/*
 * `trees` has a row for each: its `name`, its `source` table, its `rootpage`, and for an index its
 * `columns`, separated by spaces, and whether it `is_partial`. `rest` gets the statements that fill
 * the indexes that are left to SQLite.
 */
bool fill_trees(const char *path, struct model *model, const struct grid *trees, struct buf *rest,
                struct error *err);

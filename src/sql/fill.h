/* Fills the tables and indexes of a new database from the model. */
#pragma once

#include "base/error.h"
#include "model/model.h"
#include "text/grid.h"

/*
 * `trees` has a row for each: the name of its `source` table, its `rootpage`, and for an index its
 * `columns`, separated by spaces, and whether it `is_partial`. An index of text is left empty.
 */
bool fill_trees(const char *path, struct model *model, const struct grid *trees, struct error *err);

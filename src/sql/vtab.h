/* The model's tables as SQLite virtual tables: queries read the rows where they lie. */
#pragma once

#include "model/model.h"

#include <sqlite3.h>

/* Each table is named `prefix` + its name. The model must outlive `db` and not change. */
bool vtab_register(sqlite3 *db, struct model *model, const char *prefix);

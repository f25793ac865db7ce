/* The model's tables as SQLite virtual tables: queries read the rows where they lie. */
#pragma once

#include "model/model.h"

#include <sqlite3.h>

/* Each table is named `prefix` + its name. The model must outlive `db` and not change. */
bool vtab_register(sqlite3 *db, struct model *model, const char *prefix);

/* Call it before a user's query is prepared: SQLite does not tell a table of every collation. */
void vtab_note_query(const char *sql);

bool sql_names_collation(const char *sql);

/* The names that a session's queries can use. Each function fills an empty grid. */
#pragma once

#include "commands/shell/session.h"

bool names_of_tables(const struct session *session, struct grid *rows, struct error *err);

/*
 * Lists the columns of tables that `t9 schema` does not describe: TEMP ones, and a fleet's. NULL
 * stands for all such tables.
 */
bool names_of_added_columns(const struct session *session, const char *table, struct grid *rows,
                            struct error *err);

/* Lists the tables, columns and functions with that prefix, in order. A function ends with "(". */
bool names_starting_with(const struct session *session, const char *start, struct grid *rows,
                         struct error *err);

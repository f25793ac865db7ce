/* The names that a session's queries can use. Each function fills an empty grid. */
#pragma once

#include "commands/shell/session.h"

bool names_of_tables(const struct session *session, struct grid *rows, struct error *err);

/* Of the tables that `t9 schema` does not describe: TEMP ones, and a fleet's. NULL is all. */
bool names_of_added_columns(const struct session *session, const char *table, struct grid *rows,
                            struct error *err);

/* The tables, columns and functions that start so, in order. A function ends with "(". */
bool names_starting_with(const struct session *session, const char *start, struct grid *rows,
                         struct error *err);

/* The SQL functions that turn a query's values into the words and charts of a report. */
#pragma once

#include "model/vocabulary.h"

#include <sqlite3.h>

/* Adds duration(), size(), short_symbol() and the others that write one value for people. */
bool wording_register_values(sqlite3 *db);

/* Adds say(), advice(), place() and cause_key(), which use the words of one kind of runtime. */
bool wording_register_phrases(sqlite3 *db, const struct vocabulary *vocabulary);

/* Adds sparkline() and lane(). */
bool wording_register_charts(sqlite3 *db);

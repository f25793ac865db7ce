/*
 * Connections that outlast the rows of their model, with their statements compiled. For a small
 * trace, compiling the queries costs more than all else together.
 */
#pragma once

#include "model/model.h"
#include "model/vocabulary.h"

#include <sqlite3.h>

/*
 * Keeps the connections to whichever model lies at this address, until the next call, which closes
 * them. NULL keeps none. Their queries must create nothing, and read no lazy column.
 */
void kept_set_model(const struct model *model);

/* Returns an idle connection that uses this vocabulary, or NULL. */
sqlite3 *kept_take(const struct model *model, const struct vocabulary *vocabulary);

/* Offers a new connection, which is in use. */
void kept_offer(sqlite3 *db, const struct model *model, const struct vocabulary *vocabulary);

/* Makes the connection idle. False if it is not a kept one. */
bool kept_put_back(sqlite3 *db);

struct kept_query {
    char *sql;
    sqlite3_stmt *statement; /* NULL until the caller sets it */
    uint64_t steps;          /* that it took over the rows for which it was planned */
};

/* The place for a query, valid until the next call. NULL if the connection is not a kept one. */
struct kept_query *kept_query(sqlite3 *db, const char *sql);

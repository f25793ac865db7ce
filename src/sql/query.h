/* Running SQL, with named parameters, into grids. */
#pragma once

#include "base/error.h"
#include "text/grid.h"

#include <sqlite3.h>

struct param {
    const char *name; /* without the colon */
    struct cell value;
};

/* If two parameters have one name, the later wins. */
typedef VEC(struct param) params;

/* NULL when there is none. `values` may be NULL. */
const struct cell *params_find(const params *values, const char *name, size_t length);

/* Sets an error from the connection's last failure, and returns false. */
bool query_fail(sqlite3 *db, struct error *err);

/* Binds one parameter, and returns SQLite's result code. */
int query_bind_cell(sqlite3_stmt *statement, int index, struct cell value);

/* Binds every parameter by its name. A parameter without a value is an error. */
bool query_bind(sqlite3_stmt *statement, const params *values, struct error *err);

/* Runs statements that return nothing. */
bool query_execute(sqlite3 *db, const char *sql, struct error *err);

/*
 * Runs all but the last statement of `sql`, which must return no rows, and prepares the
 * last. A parameter without a value is an error. `values` may be NULL. NULL on failure.
 */
sqlite3_stmt *query_prepare(sqlite3 *db, const char *sql, const params *values, struct error *err);

/* Like query_prepare(), but calls a hook before each statement, which is the first of `rest`. */
typedef void statement_hook(void *context, const char *rest, const params *values);
sqlite3_stmt *query_prepare_each(sqlite3 *db, const char *sql, const params *values,
                                 statement_hook *before, void *context, struct error *err);

/* Whether there is anything but spaces, semicolons and comments. */
bool query_has_statement(const char *sql);

/* While it is set, query_run() gives up, on every thread. A signal handler may set it. */
void query_set_interrupted(bool is_set);
bool query_is_interrupted(void);

/* Has the connection's other statements give up too, until its next query_run(). */
void query_heed_interrupts(sqlite3 *db);

void query_add_columns(sqlite3_stmt *statement, struct grid *grid);

/* Appends up to `most` rows. Sets *done when there are no more. */
bool query_fetch(sqlite3_stmt *statement, struct grid *grid, size_t most, bool *done,
                 struct error *err);

/*
 * Prepares a query and fetches its rows into an empty grid. It gives up on a query that seems
 * endless: see growth.h.
 */
bool query_run(sqlite3 *db, const char *sql, const params *values, struct grid *grid,
               struct error *err);

/* Like query_run(), but fetches only the first rows. With 0, it gives just the columns' names. */
bool query_run_some(sqlite3 *db, const char *sql, const params *values, size_t most_rows,
                    struct grid *grid, struct error *err);

/* Sets the `shift` of the cells in each column whose name ends with task_id. */
void query_note_recorded_ids(sqlite3 *db, struct grid *grid);

/* The text with each :parameter that has a value spelt out, for people. The caller frees it. */
char *query_expand(const char *sql, const params *values);

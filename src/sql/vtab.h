/* The model's tables as SQLite virtual tables: queries read the rows where they lie. */
#pragma once

#include "model/model.h"

#include <sqlite3.h>

/* A hidden column of each table that has these two. See joins.h. */
#define END_COLUMN "start_ns + dur_ns"

/*
 * Each table is named `prefix` + its name. The model must outlive `db`, and a table must not change
 * while it is connected. `columns_read`, unless it is NULL, has an item for each table, which gets
 * a bit for each column that a statement reads.
 */
bool vtab_register(sqlite3 *db, struct model *model, const char *prefix, uint64_t *columns_read);

/* Drops the connection's indexes. Until its next query, the model's tables may then change. */
void vtab_forget_rows(sqlite3 *db);

/* What EXPLAIN QUERY PLAN shows as a table's index. The last three have a time to search by. */
enum vtab_loop { LOOP_OF_MANY, LOOP_OF_FEW, LOOP_BY_TIME, LOOP_FORWARD_IN_TIME, LOOP_BACK_IN_TIME };

/* Running totals of the calling thread. */
struct vtab_counts {
    uint64_t
        open_ranges;     /* plans that were weighed, in which a time had a bound on one side only */
    uint64_t rows_tried; /* by the scans of finished statements, which SQLite's steps leave out */
};

struct vtab_counts vtab_counts(void);

/* Call it before a user's query is prepared: SQLite does not tell a table of every collation. */
void vtab_note_query(const char *sql);

bool sql_names_collation(const char *sql);

/* The model's tables as SQLite virtual tables: queries read the rows where they lie. */
#pragma once

#include "model/model.h"

#include <sqlite3.h>

/*
 * A hidden column of each table that has start_ns and dur_ns: their sum. As end_ns, it would make
 * that name ambiguous in a join with processes or tasks.
 */
#define END_COLUMN "row_end_ns"

/*
 * Each table is named `prefix` + its name. The model must outlive `db`, and a table must not change
 * while it is connected. `columns_read`, unless it is NULL, has an item for each table, which gets
 * a bit for each column that a statement reads.
 */
bool vtab_register(sqlite3 *db, struct model *model, const char *prefix, uint64_t *columns_read);

/* Drops the connection's indexes. Until its next query, the model's tables may then change. */
void vtab_forget_rows(sqlite3 *db);

/* Running totals of the calling thread. */
struct vtab_counts {
    uint64_t plans_by_time; /* weighed, in which an instant had a bound that is no literal */
    uint64_t plans_by_end;  /* those of them in which END_COLUMN had one */
    uint64_t rows_tried; /* by the scans of finished statements, which SQLite's steps leave out */
};

struct vtab_counts vtab_counts(void);

/* Call it before a user's query is prepared: SQLite does not tell a table of every collation. */
void vtab_note_query(const char *sql);

bool sql_names_collation(const char *sql);

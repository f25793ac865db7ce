/*
 * A part is a small fleet database in memory, from store_open_in_memory(). It is filled with the
 * rows of one batch, and turned into an image that store_merge_image() takes.
 */
#pragma once

#include "containers/buf.h"
#include "sql/query.h"

/* Ends the part's transaction, and appends the bytes of its database. */
void part_add_image(struct buf *image, sqlite3 *part);

/* Deletes all rows and begins a new transaction, so that the part can be filled again. */
bool part_empty(sqlite3 *part, struct error *err);
void part_close(sqlite3 *part);

/* Appends a row to a table of a part, with a cell for each column. */
#define PART_INSERT(part, table, err, ...)                                                         \
    part_insert(part, table, (const struct cell[]){__VA_ARGS__},                                   \
                sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell), NULL, err)

/* `blob`, unless it is NULL, follows the cells. */
bool part_insert(sqlite3 *part, const char *table, const struct cell *cells, size_t count,
                 const struct buf *blob, struct error *err);

/* Records why a file gave no run. */
bool part_add_failure(sqlite3 *part, const char *path, const char *kind, const char *message,
                      struct error *err);

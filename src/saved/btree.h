/* Fills the empty tables and indexes of a closed SQLite file, from rows that come in key order. */
#pragma once

#include "base/error.h"
#include "saved/record.h"

#include <stdio.h>

/* The file must have pages of this size, UTF-8 text and no auto_vacuum. */
enum { BTREE_PAGE_SIZE = 4096 };

struct page_file {
    FILE *stream; /* at its end */
    uint32_t page_count;
    size_t usable_size; /* of a page: some builds of SQLite reserve the last bytes */
    int failure;        /* the errno of the first write that failed */
};

bool page_file_open(struct page_file *file, const char *path, struct error *err);

/* Fails if any write did. */
bool page_file_close(struct page_file *file, struct error *err);

/* A run of a tree's leaves, held in memory. Making them touches no file, so any thread may. */
struct leaves;

struct leaves *leaves_new(const struct page_file *file, bool is_index);
void leaves_free(struct leaves *leaves);

/* For a table. Each rowid must be larger than the last. */
void leaves_add_row(struct leaves *leaves, int64_t rowid, const struct record_value *values,
                    size_t count);

/*
 * For an index: its columns and then the rowid, each entry larger than the last. Its texts may have
 * MOST_ENTRY_TEXT bytes in all, so that it does not overflow its page.
 */
enum { MOST_ENTRY_TEXT = 512 };
void leaves_add_entry(struct leaves *leaves, const struct record_value *values, size_t count);

/* Ends a run that another will follow. The run must already have a row or an entry. */
void leaves_end(struct leaves *leaves);
void leaves_end_with_entry(struct leaves *leaves, const struct record_value *values, size_t count);

/* The pages that btree_take() would write. */
size_t leaves_full_pages(const struct leaves *leaves);

struct btree;

struct btree *btree_new(struct page_file *file, uint32_t root_page, bool is_index);

/* Writes the pages that are full so far. Runs must come in order. */
void btree_take(struct btree *tree, struct leaves *leaves);

/* Writes what is left of the last run and of the tree, and frees the tree. */
void btree_finish(struct btree *tree, struct leaves *last);

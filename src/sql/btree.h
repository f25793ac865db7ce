/* Fills the empty tables and indexes of a closed SQLite file, from rows that come in key order. */
#pragma once

#include "base/error.h"
#include "sql/record.h"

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

struct btree;

struct btree *btree_new(struct page_file *file, uint32_t root_page, bool is_index);

/* For a table. Each rowid must be larger than the last. */
void btree_add_row(struct btree *tree, int64_t rowid, const struct record_value *values,
                   size_t count);

/* For an index of integers: its columns and then the rowid, each entry larger than the last. */
void btree_add_entry(struct btree *tree, const struct record_value *values, size_t count);

/* Writes what is left, and frees the tree. */
void btree_finish(struct btree *tree);

/* Finds the rows of a model table whose columns lie in given ranges, building indexes as it pays.
 */
#pragma once

#include "containers/sort.h"
#include "model/table.h"

/* Both ends are included. Values are those of column_get(), so NULL is the least. */
struct range {
    size_t column;
    int64_t least, most;
};

struct column_index {
    enum { INDEX_UNTRIED, INDEX_ABSENT, INDEX_READY } state;
    uint32_t *order;     /* rows by this column; NULL when they are in that order already */
    int64_t *block_most; /* without an index: the largest value in each block of rows */
    size_t rows_walked;  /* by scans that it might have shortened */
    double match_share;  /* see lookup_match_share(); 0 until it is asked for */
};

struct lookup {
    struct model *model;
    const struct table *table;
    struct column_index *indexes; /* one for each column */
};

enum { MAX_RANGES = 8 };

struct scan {
    struct range ranges[MAX_RANGES];
    size_t range_count;
    const uint32_t *order;
    const int64_t *block_most; /* with `least`, lets a scan in row order skip blocks */
    int64_t least;
    size_t next, end;
    size_t row; /* the current one */
};

void lookup_init(struct lookup *lookup, struct model *model, const struct table *table);
void lookup_release(struct lookup *lookup);

static inline size_t lookup_row_count(const struct lookup *lookup)
{
    return table_rows(lookup->table, lookup->model)->count;
}

static inline int64_t lookup_value(const struct lookup *lookup, size_t column, size_t row)
{
    return column_get(&lookup->table->columns[column],
                      table_row(lookup->table, lookup->model, row));
}

/* Every row, as its value in the first of the columns and its position. The caller frees them. */
struct keyed *lookup_sort(const struct lookup *lookup, const size_t *columns, size_t column_count);

/* Fills any lazy ones among the columns, which are a bit each. */
void lookup_will_read(struct lookup *lookup, uint64_t columns);

/* An estimate of the share of rows that equal a typical value of the column. */
double lookup_match_share(struct lookup *lookup, size_t column);

/* Narrows a zeroed scan. At most MAX_RANGES different columns may be narrowed. */
void scan_narrow(struct scan *scan, struct range range);

void scan_start(struct scan *scan, struct lookup *lookup);

/* Moves to the next matching row, if there is one. */
bool scan_next(struct scan *scan, const struct lookup *lookup);

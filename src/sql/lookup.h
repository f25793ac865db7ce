/* Finds a table's rows whose columns lie in given ranges. It builds an index once that pays. */
#pragma once

#include "containers/sort.h"
#include "model/table.h"
#include "sql/maxima.h"

#define NO_COLUMN SIZE_MAX

/* Both ends are included. Values are those of column_get(), so NULL is the least. */
struct range {
    size_t column;
    int64_t least, most;
};

struct column_index {
    enum { INDEX_UNTRIED, INDEX_ABSENT, INDEX_READY } state;
    uint32_t *order;      /* rows by this column; NULL when they are in that order already */
    struct maxima maxima; /* without an index: of the column, in row order */
    size_t rows_walked;   /* by scans that it might have shortened */
    double match_share;   /* see lookup_match_share(); 0 until it is asked for */
};

/* What a join by time asks: the rows of one group that begin in a range and reach some instant. */
struct time_index {
    size_t group, begin, reach; /* columns. The first and the last may be NO_COLUMN */
    size_t rows_walked;
    uint32_t *order;      /* rows by `group` and `begin`, once it is built */
    struct maxima maxima; /* of `reach`, in that order */
};

/* A table with both these columns has an extra column, the row's end, which is their sum. */
struct stretch_columns {
    const struct column *start, *length;
};

struct lookup {
    struct model *model;
    const struct table *table;
    struct stretch_columns stretch;
    uint64_t instants;            /* a bit for each column that holds a point in time */
    struct column_index *indexes; /* one for each column, and the end */
    VEC(struct time_index) time_indexes;
};

enum { MAX_RANGES = 8 };

struct scan {
    struct range ranges[MAX_RANGES + 1]; /* a range of the end implies one of the start */
    size_t range_count;
    enum scan_direction { IN_ANY_ORDER, FORWARD_IN_TIME, BACK_IN_TIME } direction;
    const uint32_t *order;
    struct maxima maxima; /* borrowed. With `least`, it lets the scan skip blocks */
    int64_t least;
    size_t next, end;
    size_t row;        /* the current one */
    size_t rows_tried; /* so far, matching or not */
};

void lookup_init(struct lookup *lookup, struct model *model, const struct table *table);
void lookup_release(struct lookup *lookup);

/* Drops the lookup's indexes, so that the table may change. */
void lookup_forget_rows(struct lookup *lookup);

static inline size_t lookup_row_count(const struct lookup *lookup)
{
    return table_rows(lookup->table, lookup->model)->count;
}

static inline bool lookup_is_end(const struct lookup *lookup, size_t column)
{
    return column == lookup->table->column_count;
}

static inline bool lookup_is_instant(const struct lookup *lookup, size_t column)
{
    return lookup->instants >> column & 1;
}

static inline bool lookup_is_text(const struct lookup *lookup, size_t column)
{
    return !lookup_is_end(lookup, column) && column_is_text(&lookup->table->columns[column]);
}

static inline int64_t lookup_value(const struct lookup *lookup, size_t column, size_t row)
{
    const void *cells = table_row(lookup->table, lookup->model, row);
    if (!lookup_is_end(lookup, column))
        return cell_get(lookup->model, &lookup->table->columns[column], cells);
    int64_t start = column_get(lookup->stretch.start, cells);
    int64_t length = column_get(lookup->stretch.length, cells), end;
    if (start == NULL_INT || length == NULL_INT)
        return NULL_INT;
    return __builtin_add_overflow(start, length, &end) ? INT64_MAX : end;
}

/* Every row, as its value in the first of the columns and its position. The caller frees them. */
struct keyed *lookup_sort(const struct lookup *lookup, const size_t *columns, size_t column_count);

/* Fills any of the columns that are lazy. `columns` has a bit for each. */
void lookup_will_read(struct lookup *lookup, uint64_t columns);

/* An estimate of the share of rows that equal a typical value of the column. */
double lookup_match_share(struct lookup *lookup, size_t column);

/* Narrows a zeroed scan. At most MAX_RANGES different columns may be narrowed. */
void scan_narrow(struct scan *scan, struct range range);

/* A scan with a direction must have narrowed exactly one instant, and not the end. */
void scan_start(struct scan *scan, struct lookup *lookup);

/* Moves to the next matching row, if there is one. */
bool scan_next(struct scan *scan, const struct lookup *lookup);

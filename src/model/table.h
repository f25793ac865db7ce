/* A generic view of the model's tables, for code that serves, saves, loads or filters them. */
#pragma once

#include "model/model.h"

#include <stdbool.h>

enum storage {
    STORED_INT64,
    STORED_INT32,
    STORED_INT16,
    STORED_INT8,
    STORED_ID,
    STORED_TEXT,
    STORED_LABEL
};

/* What becomes of a row when the one that it names is dropped. */
enum tie { TIE_NONE, TIE_REFERENCES, TIE_NARROWED_BY, TIE_OWNED_BY };

/* These descriptors are generated from schemas/tables.sql, which explains them. */
struct column {
    const char *name;
    size_t offset; /* in the row, or with `aside_key` in the model's `asides` */
    enum storage storage;
    enum tie tie;
    const struct table *target;        /* the table whose keys it holds, or NULL */
    const struct column *aside_key;    /* if its cells are kept aside: its table's key */
    const char *const *labels;         /* for STORED_LABEL */
    void (*fill)(struct model *model); /* if set, call it before the column is read */
    const char *meaning;
    int since;
    bool is_required, is_time, is_payload;
};

/* The columns that place a row in time. Any may be NULL. */
struct window_columns {
    const struct column *start, *length, *end, *tail;
};

struct table {
    const char *name;
    size_t rows_offset; /* of its vector in struct model */
    size_t row_size;
    const struct column *columns;
    size_t column_count;
    struct window_columns window;
    const char *meaning;
    int since;
    bool is_rollup;
    bool has_key; /* its first column is its id, and so in order */
};

struct table_view {
    const char *name, *meaning;
    int since;
    const char *query;
};

/* Both arrays end with a NULL name. */
extern const struct table tables[];
extern const struct table_view table_views[];

#define EACH_TABLE(it) for (const struct table *it = tables; it->name; it++)
#define EACH_COLUMN(it, table)                                                                     \
    for (const struct column *it = (table)->columns;                                               \
         it < (table)->columns + (table)->column_count; it++)

static inline struct vec *table_rows(const struct table *table, const struct model *model)
{
    return (struct vec *)((char *)model + table->rows_offset);
}

static inline void *table_row(const struct table *table, const struct model *model, size_t index)
{
    return (char *)table_rows(table, model)->items + index * table->row_size;
}

/* The row with that id, in a table whose first column is its id. NULL when it is not there. */
void *table_find(const struct table *table, const struct model *model, int64_t id);

/* Drops the rows for which `keep` is false, and all that they own. */
typedef bool row_test(const struct model *model, const void *row, const void *context);
void table_keep(const struct table *table, struct model *model, row_test *keep,
                const void *context);

/* Drops what belonged to rows that `owner` no longer has. */
void table_drop_orphans(const struct table *owner, struct model *model);

/* NULL when there is none. */
const struct column *table_column(const struct table *table, const char *name);

/* For a name written in the source, where a missing column is a bug. */
const struct column *table_known_column(enum table_id table, const char *name);

static inline bool column_is_text(const struct column *column)
{
    return column->storage == STORED_TEXT || column->storage == STORED_LABEL;
}

/* A cell of a row struct: NULL_INT for NULL, and for text a code that equal texts share. */
static inline int64_t column_get(const struct column *column, const void *row)
{
    const void *cell = (const char *)row + column->offset;
    switch (column->storage) {
    case STORED_INT64:
        return *(const int64_t *)cell;
    case STORED_INT32:
        return *(const int32_t *)cell < 0 ? NULL_INT : *(const int32_t *)cell;
    case STORED_INT16:
        return *(const int16_t *)cell < 0 ? NULL_INT : *(const int16_t *)cell;
    case STORED_INT8:
        return *(const int8_t *)cell < 0 ? NULL_INT : *(const int8_t *)cell;
    case STORED_LABEL:
        return *(const label *)cell ? *(const label *)cell : NULL_INT;
    default:
        return *(const uint32_t *)cell ? *(const uint32_t *)cell : NULL_INT;
    }
}

/* Sets a cell from such a code. False if the cell cannot hold the value. */
bool column_set(const struct column *column, void *row, int64_t value);

/* Like column_get() and column_set(), but for any column, even one that is kept aside. */
static inline int64_t cell_get(const struct model *model, const struct column *column,
                               const void *row)
{
    if (!column->aside_key)
        return column_get(column, row);
    row_id id = id_map_get(&model->asides[column->offset], column_get(column->aside_key, row));
    return id ? id : NULL_INT;
}

bool cell_set(struct model *model, const struct column *column, void *row, int64_t value);

/* The text of a code other than NULL_INT. */
const char *column_text(const struct column *column, const struct model *model, int64_t code);

/* The code of a text, or NULL_INT when no cell of the column can hold it. */
int64_t column_code(const struct column *column, const struct model *model, const char *text,
                    size_t length);

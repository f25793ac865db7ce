/* The model's tables and views as SQL declares them. */
#pragma once

#include "containers/buf.h"
#include "model/table.h"
#include "text/suggest.h"

static inline const char *column_sql_type(const struct column *column)
{
    return column_is_text(column) ? "TEXT" : "INTEGER";
}

/* The last of the columns that the table had in that format version. */
const struct column *catalog_last_column(const struct table *table, int version);

/* The statement that creates the table as it was in that format version. */
void catalog_add_table(struct buf *sql, const struct table *table, int version);

/* The statements that create the views of that format version. */
void catalog_add_views(struct buf *sql, int version);

/* Offers every table and view name, or every column name. */
void catalog_offer(struct suggestion *suggestion, bool columns);

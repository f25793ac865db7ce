#include "sql/catalog.h"

const struct column *catalog_last_column(const struct table *table, int version)
{
    const struct column *last = NULL;
    EACH_COLUMN (column, table) {
        if (column->since <= version)
            last = column;
    }
    return last;
}

void catalog_add_table(struct buf *sql, const struct table *table, int version)
{
    const struct column *last = catalog_last_column(table, version);
    buf_printf(sql, "CREATE TABLE %s (\n", table->name);
    EACH_COLUMN (column, table) {
        bool is_key = table->has_key && column == table->columns;
        if (column->since <= version)
            buf_printf(sql, "  %s %s%s%s -- %s\n", column->name, column_sql_type(column),
                       is_key ? " PRIMARY KEY" : "", column == last ? "" : ",", column->meaning);
    }
    buf_add_string(sql, ");\n");
}

void catalog_add_views(struct buf *sql, int version)
{
    for (const struct table_view *view = table_views; view->name; view++) {
        if (view->since <= version)
            buf_printf(sql, "CREATE VIEW %s AS\n%s;\n", view->name, view->query);
    }
}

void catalog_offer(struct suggestion *suggestion, bool columns)
{
    EACH_TABLE (table) {
        if (!columns) {
            suggestion_offer(suggestion, table->name);
            continue;
        }
        EACH_COLUMN (column, table)
            suggestion_offer(suggestion, column->name);
    }
    for (const struct table_view *view = table_views; !columns && view->name; view++)
        suggestion_offer(suggestion, view->name);
}

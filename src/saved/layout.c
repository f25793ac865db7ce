/*
 * The schema of a saved database. Only `polls` is not stored as it is declared: a spawn location
 * can be half of a poll's bytes, so `poll_rows` holds its number in `spawn_locs`, and a view puts
 * the text back.
 */
#include "saved/saved.h"
#include "sql/catalog.h"
#include "text/text.h"

/* With a LEFT JOIN instead of the subquery, the view would be computed whole in some joins. */
static void add_polls_view(struct buf *sql, const struct table *polls, int version)
{
    const struct column *last = catalog_last_column(polls, version);
    buf_add_string(sql, "CREATE VIEW polls AS SELECT\n");
    EACH_COLUMN (column, polls) {
        const char *source =
            text_equal(column->name, "spawn_loc")
                ? "(SELECT spawn_loc FROM spawn_locs s WHERE s.spawn_loc_id = p.spawn_loc_id) AS "
                : "";
        if (column->since <= version)
            buf_printf(sql, "  %s%s%s -- %s\n", source, column->name, column == last ? "" : ",",
                       column->meaning);
    }
    buf_add_string(sql, "FROM poll_rows p;\n");
}

static void add_poll_rows(struct buf *sql, const struct table *polls, int version)
{
    buf_add_string(sql,
                   "CREATE TABLE spawn_locs (spawn_loc_id INTEGER PRIMARY KEY, spawn_loc TEXT);\n");
    buf_add_string(sql, "CREATE TABLE poll_rows (poll_id INTEGER PRIMARY KEY");
    EACH_COLUMN (column, polls) {
        if (text_equal(column->name, "spawn_loc"))
            buf_add_string(sql, ", spawn_loc_id INTEGER");
        else if (column != polls->columns && column->since <= version)
            buf_printf(sql, ", %s %s", column->name, column_sql_type(column));
    }
    buf_add_string(sql, ");\n");
}

void saved_add_schema(struct buf *sql, int version)
{
    EACH_TABLE (table) {
        if (table == &tables[TABLE_polls]) {
            add_poll_rows(sql, table, version);
            add_polls_view(sql, table, version);
        } else if (table->since <= version) {
            catalog_add_table(sql, table, version);
        }
    }
    catalog_add_views(sql, version);
}

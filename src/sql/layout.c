/*
 * The schema of a saved database. Only `polls` is not stored as it is declared: a spawn location
 * can be half of a poll's bytes, so `poll_rows` holds its number in `spawn_locs`, and a view puts
 * the text back.
 */
#include "base/embedded.h"
#include "sql/catalog.h"
#include "sql/saved.h"
#include "text/text.h"

#include <string.h>

/* With a LEFT JOIN instead of the subquery, the view would be computed whole in some joins. */
static void add_polls_view(struct buf *sql, const struct catalog_entry *polls)
{
    buf_add_string(sql, "CREATE VIEW polls AS SELECT\n");
    VEC_EACH (column, polls->columns) {
        const char *source =
            text_equal(column->name, "spawn_loc")
                ? "(SELECT spawn_loc FROM spawn_locs s WHERE s.spawn_loc_id = p.spawn_loc_id) AS "
                : "";
        buf_printf(sql, "  %s%s%s -- %s\n", source, column->name,
                   column == VEC_LAST(polls->columns) ? "" : ",", column->meaning);
    }
    buf_add_string(sql, "FROM poll_rows p;\n");
}

static void add_poll_rows(struct buf *sql, const struct catalog_entry *polls)
{
    buf_add_string(sql,
                   "CREATE TABLE spawn_locs (spawn_loc_id INTEGER PRIMARY KEY, spawn_loc TEXT);\n");
    buf_add_string(sql, "CREATE TABLE poll_rows (poll_id INTEGER PRIMARY KEY");
    VEC_EACH_FROM (column, polls->columns, 1) {
        if (text_equal(column->name, "spawn_loc"))
            buf_add_string(sql, ", spawn_loc_id INTEGER");
        else
            buf_printf(sql, ", %s %s", column->name, column->type);
    }
    buf_add_string(sql, ");\n");
}

void saved_add_schema(struct buf *sql, int version)
{
    catalog entries = catalog_load();
    VEC_EACH (entry, entries) {
        if (text_equal(entry->name, "polls")) {
            add_poll_rows(sql, entry);
            add_polls_view(sql, entry);
        } else if (!entry->is_view) {
            char *declaration = catalog_declaration(entry->name);
            const char *added = version < 2 ? strstr(declaration, ", -- 1 if its parks") : NULL;
            if (added)
                buf_printf(sql, "%.*s\n);\n", (int)(added - declaration), declaration);
            else
                buf_printf(sql, "%s;\n", declaration);
            mem_free(declaration);
        }
    }
    catalog_release(&entries);
    buf_add_string(sql, embedded_file("schemas/views.sql")->text);
    buf_add_string(sql, embedded_file("schemas/indexes.sql")->text);
}

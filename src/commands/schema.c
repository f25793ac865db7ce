#include "commands/command.h"
#include "output/layout.h"
#include "output/markdown.h"
#include "output/rows.h"
#include "sql/catalog.h"
#include "sql/connection.h"
#include "sql/query.h"
#include "text/text.h"

static const char *unit_name(const char *column)
{
    static const char *const names[] = {NULL, "ns", "bytes", "percent"};
    return names[unit_of_name(column)];
}

/* A view's columns are those of the tables that it joins, so only SQLite knows them. */
static bool list_view_columns(struct catalog_entry *view, sqlite3 *db, struct error *err)
{
    params values = {0};
    struct grid columns = {0};
    VEC_PUSH(values, "view", cell_text(view->name));
    bool ok =
        query_run(db, "SELECT name, type FROM pragma_table_info(:view)", &values, &columns, err);
    for (size_t row = 0; row < grid_rows(&columns); row++)
        VEC_PUSH(view->columns, mem_copy_string(grid_cell(&columns, row, 0)->text),
                 mem_copy_string(grid_cell(&columns, row, 1)->text), mem_copy_string(""));
    grid_release(&columns);
    VEC_RELEASE(values);
    return ok;
}

static bool complete_views(catalog *entries, struct error *err)
{
    struct model empty = {0};
    sqlite3 *db = connect_to_model(&empty, err);
    bool ok = db != NULL;
    VEC_EACH (entry, *entries)
        ok = ok && (!entry->is_view || list_view_columns(entry, db, err));
    sqlite3_close(db);
    return ok;
}

static void add_columns(struct grid *grid, const struct catalog_entry *entry, bool with_table)
{
    static const char *const headings[] = {"table", "column", "type", "unit", "meaning"};
    size_t first = with_table ? 0 : 1;
    for (size_t i = first + grid->columns.count; i < COUNT_OF(headings); i++)
        grid_add_column(grid, headings[i]);
    VEC_EACH (column, entry->columns) {
        const char *unit = unit_name(column->name);
        const char *cells[] = {entry->name, column->name, column->type, unit ? unit : "",
                               column->meaning};
        for (size_t i = first; i < COUNT_OF(cells); i++)
            grid_add_cell(grid, cell_text(cells[i]));
    }
}

static void add_described(struct buf *out, const struct catalog_entry *entry,
                          enum output_format format)
{
    struct grid grid = {0};
    add_columns(&grid, entry, false);
    buf_separate(out, "\n");
    if (format == FORMAT_MARKDOWN) {
        buf_printf(out, "## %s\n\n", entry->name);
        markdown_add_text(out, entry->meaning);
        buf_add_string(out, "\n\n");
    } else {
        buf_printf(out, "%s: ", entry->name);
        layout_wrap(out, entry->meaning, 2);
    }
    rows_add(out, format, &grid, 0, true);
    grid_release(&grid);
}

static void add_entries(struct buf *out, const catalog *entries, const char *only,
                        enum output_format format)
{
    struct grid all = {0};
    VEC_EACH (entry, *entries) {
        if (only && !text_equal(entry->name, only))
            continue;
        if (format == FORMAT_JSON)
            add_columns(&all, entry, true);
        else
            add_described(out, entry, format);
    }
    if (format == FORMAT_JSON)
        rows_add(out, format, &all, 0, true);
    grid_release(&all);
}

static bool check_table(const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    if (strpbrk(name, "./"))
        return FAIL(err, STATUS_USAGE, "schema takes no input: every trace has the same tables");
    catalog_offer(&suggestion, false);
    return text_equal(suggestion.best, name) || suggestion_fail(&suggestion, "table", err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const words *operands = &invocation->arguments.operands;
    if (operands->count > 1)
        return FAIL(err, STATUS_USAGE, "name at most one table");
    const char *only = operands->count ? operands->items[0] : NULL;
    struct destination destination = invocation->output;
    struct buf text = {0};
    catalog entries = catalog_load();
    bool ok = (!only || check_table(only, err)) && complete_views(&entries, err);
    if (ok)
        add_entries(&text, &entries, only, destination.format);
    catalog_release(&entries);
    return ok && destination_write(destination, &text, err);
}

const struct command schema_command = {
    .name = "schema",
    .summary = "describe the tables and their columns",
    .usage = "[TABLE]",
    .examples = "t9 schema\n"
                "t9 schema polls\n",
    .operands = OPERANDS_TABLE,
    .options = OUTPUT_OPTIONS,
    .formats = (const char *const[]){"text", "json", "markdown", NULL},
    .run = run,
};

#include "commands/command.h"
#include "dataset/connection.h"
#include "output/layout.h"
#include "output/markdown.h"
#include "output/rows.h"
#include "sql/catalog.h"
#include "sql/query.h"
#include "text/text.h"

#include <string.h>

static const char *unit_name(const char *column)
{
    static const char *const names[] = {NULL, "ns", "bytes", "percent"};
    return names[unit_of_name(column)];
}

/* The description of some tables and views. JSON has one list of all their columns. */
struct listing {
    enum output_format format;
    struct grid columns;
    struct buf text;
};

static void add_column(struct listing *listing, const char *table, const char *name,
                       const char *type, const char *meaning)
{
    static const char *const headings[] = {"table", "column", "type", "unit", "meaning"};
    const char *unit = unit_name(name);
    const char *cells[] = {table, name, type, unit ? unit : "", meaning};
    size_t first = listing->format == FORMAT_JSON ? 0 : 1;
    for (size_t i = first + listing->columns.columns.count; i < COUNT_OF(headings); i++)
        grid_add_column(&listing->columns, headings[i]);
    for (size_t i = first; i < COUNT_OF(cells); i++)
        grid_add_cell(&listing->columns, cell_text(cells[i]));
}

/* Writes out the columns that were added, under their table's name. */
static void finish_entry(struct listing *listing, const char *name, const char *meaning)
{
    struct buf *out = &listing->text;
    if (listing->format == FORMAT_JSON)
        return;
    buf_separate(out, "\n");
    if (listing->format == FORMAT_MARKDOWN) {
        buf_printf(out, "## %s\n\n", name);
        markdown_add_text(out, meaning);
        buf_add_string(out, "\n\n");
    } else {
        buf_printf(out, "%s: ", name);
        layout_wrap(out, meaning, 2);
    }
    rows_add(out, listing->format, &listing->columns, 0, true);
    grid_clear_rows(&listing->columns);
}

static void add_table(struct listing *listing, const struct table *table)
{
    EACH_COLUMN (column, table)
        add_column(listing, table->name, column->name, column_sql_type(column), column->meaning);
    finish_entry(listing, table->name, table->meaning);
}

/* A view's columns are those of the tables that it joins, so only SQLite knows them. */
static bool add_view(struct listing *listing, const struct table_view *view, struct error *err)
{
    struct model empty = {0};
    params values = {0};
    struct grid columns = {0};
    VEC_PUSH(values, "view", cell_text(view->name));
    sqlite3 *db = connect_to_model(&empty, err);
    bool ok = db && query_run(db, "SELECT name, type FROM pragma_table_info(:view)", &values,
                              &columns, err);
    for (size_t row = 0; row < grid_rows(&columns); row++)
        add_column(listing, view->name, grid_cell(&columns, row, 0)->text,
                   grid_cell(&columns, row, 1)->text, "");
    finish_entry(listing, view->name, view->meaning);
    sqlite3_close(db);
    grid_release(&columns);
    VEC_RELEASE(values);
    return ok;
}

static bool add_entries(struct listing *listing, const char *only, struct error *err)
{
    EACH_TABLE (table) {
        if (!only || text_equal(table->name, only))
            add_table(listing, table);
    }
    for (const struct table_view *view = table_views; view->name; view++) {
        if ((!only || text_equal(view->name, only)) && !add_view(listing, view, err))
            return false;
    }
    if (listing->format == FORMAT_JSON)
        rows_add(&listing->text, FORMAT_JSON, &listing->columns, 0, true);
    return true;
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
    struct listing listing = {invocation->output.format};
    bool ok = (!only || check_table(only, err)) && add_entries(&listing, only, err) &&
              destination_write(invocation->output, &listing.text, err);
    grid_release(&listing.columns);
    buf_release(&listing.text);
    return ok;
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

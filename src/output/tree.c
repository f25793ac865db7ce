#include "output/tree.h"

#include "output/layout.h"
#include "text/shorten.h"
#include "text/text.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 32 };

static void add_heading(struct buf *out, const struct tree *tree,
                        const struct tree_request *request)
{
    const struct path_query *query = &request->query;
    struct buf line = {0};
    buf_add_string(&line, request->bottom_up ? "Bottom-up: " : "Top-down: ");
    quantity_add(&line, UNIT_NONE, (double)tree->count);
    buf_printf(&line, " %s", path_source_noun(query->source));
    if (query->event)
        buf_printf(&line, " (%s)", query->event);
    if (query->unit) {
        buf_add_string(&line, query->source == PATHS_CALLS     ? ", "
                              : query->source == PATHS_BLOCKED ? ", at most "
                                                               : ", about ");
        quantity_add(&line, query->unit, (double)tree->weight);
    }
    if (tree->shown_weight < tree->weight) {
        buf_add_string(&line, "; the filters keep ");
        quantity_add(&line, UNIT_PERCENT, 100 * (double)tree->shown_weight / (double)tree->weight);
    }
    if (request->least_percent > 0)
        buf_printf(&line, "; nodes under %g%% are left out", request->least_percent);
    layout_wrap(out, line.data, 2);
    buf_release(&line);
}

static void add_place(struct buf *out, const char *before, struct cell file, struct cell line)
{
    if (!file.text)
        return;
    buf_add_string(out, before);
    shorten_path(out, file.text);
    if (line.type == CELL_INTEGER)
        buf_printf(out, ":%" PRId64, line.integer);
}

static void add_function(struct buf *out, const struct grid *rows, size_t row, bool bottom_up)
{
    int64_t depth = grid_get(rows, row, "depth").integer;
    struct cell file = grid_get(rows, row, "file"), line = grid_get(rows, row, "line");
    struct cell call_file = grid_get(rows, row, "call_file");
    buf_repeat(out, ' ', (size_t)MIN(depth, DEEPEST_INDENT));
    if (depth > DEEPEST_INDENT)
        buf_printf(out, "[%" PRId64 "] ", depth);
    const char *name = grid_get(rows, row, "name").text;
    shorten_symbol(out, name);
    buf_add_string(out, text_ends_with(name, "{{closure}}") ? "::{…}" : "");
    /* A file without a line is left out if the call site names the same file. */
    if (line.type == CELL_INTEGER || !text_equal(file.text, call_file.text))
        add_place(out, "  ", file, line);
    add_place(out, bottom_up ? "  calls it at " : "  called at ", call_file,
              grid_get(rows, row, "call_line"));
}

static void add_number(struct aligned *table, enum unit unit, struct cell cell)
{
    struct buf text = {0};
    if (cell_is_number(cell))
        quantity_add(&text, unit, cell.real);
    aligned_add_cell(table, buf_string(&text), true);
    buf_release(&text);
}

void tree_add_text(struct buf *out, const struct tree *tree, const struct tree_request *request)
{
    const char *count = request->query.source == PATHS_CALLS ? "calls" : "samples";
    const char *const headings[] = {"total", "share", "self", "share", count, "function"};
    const struct grid *rows = &tree->rows;
    struct aligned table = {0};
    struct buf function = {0};
    add_heading(out, tree, request);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        aligned_add_column(&table, headings[i]);
    for (size_t row = 0; row < grid_rows(rows); row++) {
        add_number(&table, request->query.unit, grid_get(rows, row, "total"));
        add_number(&table, UNIT_PERCENT, grid_get(rows, row, "total_pct"));
        add_number(&table, request->query.unit, grid_get(rows, row, "self"));
        add_number(&table, UNIT_PERCENT, grid_get(rows, row, "self_pct"));
        add_number(&table, UNIT_NONE, grid_get(rows, row, "count"));
        buf_truncate(&function, 0);
        add_function(&function, rows, row, request->bottom_up);
        aligned_add_cell(&table, buf_string(&function), false);
    }
    for (size_t row = 0; row <= grid_rows(rows) && grid_rows(rows) > 0; row++)
        aligned_add_row(out, &table, row);
    aligned_release(&table);
    buf_release(&function);
}

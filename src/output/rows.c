#include "output/rows.h"

#include "output/cells.h"
#include "output/layout.h"
#include "output/markdown.h"
#include "text/json.h"
#include "text/regex.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

bool rows_can_stream(enum output_format format)
{
    return format != FORMAT_TEXT;
}

/* A column named like a duration, or an aggregate of one. Any other expression may be a ratio. */
static bool holds_durations(const char *heading)
{
    struct error unused;
    struct regex *form = mem_require(regex_new(
        "(?i)^(?|(\\w+)|(?:min|max|sum|total|avg|quantile)\\((?:\\w+\\.)?(\\w+)(?:,[\\d. ]+)?\\))$",
        &unused));
    size_t start, length;
    bool is_named = regex_matches(form, heading) && regex_group(form, 1, &start, &length);
    regex_free(form);
    char *name = is_named ? mem_copy_text(heading + start, length) : NULL;
    bool holds = name && unit_of_name(name) == UNIT_NS && !name_is_instant(name);
    mem_free(name);
    return holds;
}

/* `is_duration` has a flag for each column, or is NULL. */
static void add_aligned(struct buf *out, const struct grid *grid, const bool *is_duration)
{
    struct aligned table = {0};
    struct buf text = {0};
    VEC_EACH (name, grid->columns)
        aligned_add_column(&table, *name);
    VEC_EACH (cell, grid->cells) {
        buf_truncate(&text, 0);
        size_t column = (size_t)(cell - grid->cells.items) % grid->columns.count;
        if (is_duration && is_duration[column] && cell_is_number(*cell))
            quantity_add(&text, UNIT_NS, cell->real);
        else
            cell_add_exact(&text, *cell);
        aligned_add_cell(&table, cell->type == CELL_NULL ? "NULL" : buf_string(&text),
                         cell_is_number(*cell));
    }
    for (size_t row = 0; row <= grid_rows(grid) && grid->columns.count > 0; row++)
        aligned_add_row(out, &table, row);
    aligned_release(&table);
    buf_release(&text);
}

void rows_add_with_durations(struct buf *out, const struct grid *grid)
{
    VEC(bool) is_duration = {0};
    VEC_EACH (heading, grid->columns)
        VEC_ADD(is_duration, holds_durations(*heading));
    add_aligned(out, grid, is_duration.items);
    VEC_RELEASE(is_duration);
}

/* Whether a spreadsheet would run the text as a formula. Some skip leading white space first. */
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " \t\n");
    return *text && strchr("=+-@", *text);
}

/* Control characters are escaped as for a terminal, but CSV can quote tabs and line feeds. */
static void add_safely(struct buf *out, const char *text, const char *kept)
{
    while (*text) {
        size_t length = strcspn(text, kept);
        char *run = mem_copy_text(text, length);
        text_add_escaped(out, run);
        mem_free(run);
        text += length;
        if (*text)
            buf_add_char(out, *text++);
    }
}

/* Most texts are names and paths, which need no quotes or escapes. */
static bool is_plain(const char *text)
{
    const char *at = text;
    while (*at > ' ' && *at <= '~' && *at != ',' && *at != '"' && *at != ';')
        at++;
    return at > text && !*at && !looks_like_formula(text);
}

static void add_delimited_text(struct buf *out, const char *text, bool is_csv)
{
    if (is_plain(text)) {
        buf_add_string(out, text);
        return;
    }
    bool quoted = is_csv ? !*text || strpbrk(text, ",\";\t\n") : *text == '"';
    struct buf safe = {0};
    buf_add_string(&safe, looks_like_formula(text) ? "'" : "");
    add_safely(&safe, text, is_csv ? "\t\n" : "");
    buf_add_string(out, quoted ? "\"" : "");
    for (const char *at = buf_string(&safe); *at; at++)
        buf_repeat(out, *at, *at == '"' && quoted ? 2 : 1);
    buf_add_string(out, quoted ? "\"" : "");
    buf_release(&safe);
}

static void add_delimited(struct buf *out, size_t column, const struct cell *cell, bool is_csv)
{
    if (column > 0)
        buf_add_char(out, is_csv ? ',' : '\t');
    if (cell->type == CELL_INTEGER)
        buf_add_integer(out, cell->integer);
    else if (cell->text)
        add_delimited_text(out, cell->text, is_csv);
    else if (cell->type != CELL_NULL)
        cell_add_exact(out, *cell);
}

static void add_markdown(struct buf *out, struct cell cell)
{
    struct buf text = {0};
    cell_add_exact(&text, cell);
    markdown_add_cell(out, buf_string(&text));
    buf_release(&text);
}

static void add_cell(struct buf *out, enum output_format format, const struct grid *grid,
                     size_t column, const struct cell *cell)
{
    if (format == FORMAT_MARKDOWN) {
        add_markdown(out, *cell);
    } else if (format == FORMAT_CSV || format == FORMAT_TSV) {
        add_delimited(out, column, cell, format == FORMAT_CSV);
    } else {
        json_add_key(out, grid->columns.items[column]);
        cell_add_json(out, *cell);
    }
}

static void add_headings(struct buf *out, enum output_format format, const struct grid *grid)
{
    for (size_t column = 0; column < grid->columns.count; column++)
        add_cell(out, format, grid, column,
                 &(struct cell){CELL_TEXT, .text = grid->columns.items[column]});
    if (format != FORMAT_MARKDOWN) {
        buf_add_char(out, '\n');
        return;
    }
    markdown_end_row(out);
    for (size_t column = 0; column < grid->columns.count; column++)
        markdown_add_rule(out, grid_rows(grid) && cell_is_number(*grid_cell(grid, 0, column)));
    markdown_end_row(out);
}

void rows_add(struct buf *out, enum output_format format, const struct grid *grid, size_t before,
              bool is_last)
{
    static const struct {
        const char *open, *close;
    } row_ends[] = {
        [FORMAT_JSON] = {"{", "}"}, [FORMAT_JSONL] = {"{", "}\n"},   [FORMAT_CSV] = {"", "\n"},
        [FORMAT_TSV] = {"", "\n"},  [FORMAT_MARKDOWN] = {"", "|\n"},
    };
    if (format == FORMAT_TEXT) {
        add_aligned(out, grid, NULL);
        return;
    }
    if (before == 0 && format == FORMAT_JSON)
        buf_add_char(out, '[');
    else if (before == 0 && format != FORMAT_JSONL && grid->columns.count > 0)
        add_headings(out, format, grid);
    for (size_t row = 0; row < grid_rows(grid); row++) {
        buf_add_string(out, format == FORMAT_JSON && before + row > 0 ? ",\n" : "");
        buf_add_string(out, row_ends[format].open);
        for (size_t column = 0; column < grid->columns.count; column++)
            add_cell(out, format, grid, column, grid_cell(grid, row, column));
        buf_add_string(out, row_ends[format].close);
    }
    if (is_last && format == FORMAT_JSON)
        buf_add_string(out, "]\n");
}

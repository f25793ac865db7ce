#include "output/layout.h"

#include "text/text.h"

#include <string.h>

enum { COLUMN_GAP = 2, NARROWEST_COLUMN = 10 };

/* Colour codes take no room. */
static size_t last_line_width(const struct buf *out)
{
    const char *text = buf_string(out);
    const char *line = text + out->length;
    while (line > text && line[-1] != '\n')
        line--;
    size_t width = text_width(line);
    while ((line = strchr(line, '\033'))) {
        size_t length = strcspn(line, "m");
        width -= length + 1;
        line += length;
    }
    return width;
}

/* A number stays with its unit. */
static bool can_break_at(const char *text, size_t at)
{
    bool after_digit = at > 0 && text[at - 1] >= '0' && text[at - 1] <= '9';
    size_t next_word = strcspn(text + at + 1, " ,.;:)");
    return text[at] == ' ' && !(after_digit && next_word <= strlen("KiB"));
}

static size_t line_length(const char *text, size_t room)
{
    size_t fits = text_fit(text, room);
    for (size_t at = fits; text[fits] && at > 0; at--) {
        if (can_break_at(text, at) && text[at - 1] != ' ')
            return at;
    }
    return fits;
}

void layout_wrap(struct buf *out, const char *text, size_t indent)
{
    struct buf safe = {0};
    text_add_escaped(&safe, text);
    const char *rest = buf_string(&safe);
    for (;;) {
        size_t length = line_length(rest, PAGE_WIDTH - MIN(last_line_width(out), PAGE_WIDTH));
        buf_add(out, rest, length);
        buf_add_char(out, '\n');
        rest += length + strspn(rest + length, " ");
        if (!*rest)
            break;
        buf_repeat(out, ' ', MIN(indent, PAGE_WIDTH / 2));
    }
    buf_release(&safe);
}

void layout_colour(struct buf *out, const char *code, const char *text)
{
    if (code)
        buf_printf(out, "\033[%sm", code);
    text_add_escaped(out, text);
    if (code)
        buf_add_string(out, "\033[0m");
}

void aligned_add_cell(struct aligned *table, const char *text, bool is_number)
{
    struct aligned_column *column =
        &table->columns.items[table->cells.count % table->columns.count];
    struct buf safe = {0};
    text_add_escaped(&safe, text);
    column->width = MAX(column->width, text_width(buf_string(&safe)));
    column->is_numeric |= is_number;
    VEC_ADD(table->cells, buf_detach(&safe));
}

void aligned_add_column(struct aligned *table, const char *heading)
{
    VEC_PUSH(table->columns, 0);
    aligned_add_cell(table, heading, false);
}

void aligned_fit(struct aligned *table, size_t width)
{
    for (;;) {
        size_t total = 0;
        struct aligned_column *widest = NULL;
        VEC_EACH (column, table->columns) {
            total += column->width + COLUMN_GAP;
            if (!column->is_numeric && (!widest || column->width > widest->width))
                widest = column;
        }
        if (total <= width + COLUMN_GAP || !widest || widest->width <= NARROWEST_COLUMN)
            return;
        widest->width = MIN(widest->width - 1, width);
    }
}

void aligned_add_row(struct buf *out, const struct aligned *table, size_t row)
{
    struct buf cell = {0};
    size_t owed = 0; /* spaces that are written only if something follows them */
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct aligned_column *column = &table->columns.items[i];
        buf_truncate(&cell, 0);
        text_add_clipped(&cell, table->cells.items[row * table->columns.count + i], column->width);
        size_t padding = column->width - MIN(text_width(buf_string(&cell)), column->width);
        owed += column->is_numeric ? padding : 0;
        if (cell.length > 0) {
            buf_repeat(out, ' ', owed);
            buf_add_string(out, cell.data);
            owed = 0;
        }
        owed += COLUMN_GAP + (column->is_numeric ? 0 : padding);
    }
    buf_add_char(out, '\n');
    buf_release(&cell);
}

void aligned_release(struct aligned *table)
{
    VEC_EACH (cell, table->cells)
        mem_free(*cell);
    VEC_RELEASE(table->cells);
    VEC_RELEASE(table->columns);
}

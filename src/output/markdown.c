#include "output/markdown.h"

#include "output/cells.h"
#include "output/format.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ROWS = 10 };

/* An underscore inside a word is no markup, and symbols are full of them. */
static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]<>|#~&$@!", *at) || text_starts_with(at, "://");
}

void markdown_add_text(struct buf *out, const char *text)
{
    struct buf safe = {0};
    text_add_escaped(&safe, text);
    for (const char *at = buf_string(&safe); *at; at++) {
        if (needs_backslash(safe.data, at))
            buf_add_char(out, '\\');
        buf_add_char(out, *at);
    }
    buf_release(&safe);
}

void markdown_add_cell(struct buf *out, const char *text)
{
    buf_add_string(out, "| ");
    markdown_add_text(out, text);
    buf_add_char(out, ' ');
}

void markdown_add_rule(struct buf *out, bool align_right)
{
    buf_add_string(out, align_right ? "|--:" : "|---");
}

void markdown_end_row(struct buf *out)
{
    buf_add_string(out, "|\n");
}

static void add_detail(void *out, const char *label, const char *text)
{
    buf_printf(out, "    - %s: ", label);
    markdown_add_text(out, text);
    buf_add_char(out, '\n');
}

static void add_cause(struct buf *out, const struct report *report, const struct cause *cause,
                      struct style style)
{
    const struct finding *lead = cause->findings.items[0];
    struct buf command = {0};
    buf_printf(out, "%zu. **%s** ", (size_t)(cause - report->causes.items) + 1,
               severity_names[cause->severity]);
    markdown_add_text(out, cause->message);
    buf_add_char(out, '\n');
    cause_write_details(report, cause, SIZE_MAX, add_detail, out);
    finding_add_command(&command, report, lead, style.inputs);
    if (command.length > 0)
        add_detail(out, "Open", command.data);
    buf_release(&command);
}

static void add_readable_cell(struct buf *out, const char *column, struct cell cell)
{
    struct buf text = {0};
    cell_add_readable(&text, column, cell);
    buf_add_char(&text, '\0');
    buf_add_string(out, "| ");
    char *line = text.data;
    for (char *end; text_equal(column, "chain") && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        markdown_add_text(out, line);
        buf_add_string(out, "<br>");
    }
    markdown_add_text(out, line);
    buf_add_char(out, ' ');
    buf_release(&text);
}

static void add_headings(struct buf *out, const struct report *report, const struct grid *grid,
                         const column_list *columns)
{
    VEC_EACH (column, *columns) {
        struct buf heading = {0};
        heading_add(&heading, grid->columns.items[*column]);
        report_reword(report, &heading);
        markdown_add_cell(out, buf_string(&heading));
        buf_release(&heading);
    }
    markdown_end_row(out);
    VEC_EACH (column, *columns)
        markdown_add_rule(out, cell_is_number(*grid_cell(grid, 0, *column)));
    markdown_end_row(out);
}

static void add_table(struct buf *out, const struct report *report,
                      const struct report_table *table, size_t rows)
{
    column_list columns = table_and_note_columns(report, table, rows);
    buf_add_char(out, '\n');
    add_headings(out, report, &table->grid, &columns);
    for (size_t row = 0; row < rows; row++) {
        VEC_EACH (column, columns)
            add_readable_cell(out, table->grid.columns.items[*column],
                              *grid_cell(&table->grid, row, *column));
        markdown_end_row(out);
    }
    VEC_RELEASE(columns);
}

static void add_paragraph(struct buf *out, const char *lead, const char *text)
{
    if (!text)
        return;
    buf_printf(out, "\n%s", lead);
    markdown_add_text(out, text);
    buf_add_char(out, '\n');
}

static void add_section(struct buf *out, const struct report *report, const struct section *section,
                        struct style style)
{
    size_t start = out->length;
    struct buf title = {0};
    buf_add_string(&title, section->title);
    report_reword(report, &title);
    add_paragraph(out, "## ", title.data);
    buf_release(&title);
    size_t body = out->length;
    add_paragraph(out, "Not measured: ", section->applies ? section->unmeasured : NULL);
    for (size_t row = 0; row < grid_rows(&section->text); row++)
        add_paragraph(out, "", grid_cell(&section->text, row, 0)->text);
    VEC_EACH (table, section->tables) {
        size_t rows = grid_rows(&table->grid);
        if (rows > 0 && (style.verbose || !table->verbose_only))
            add_table(out, report, table, style.verbose ? rows : MIN(rows, MOST_ROWS));
    }
    if (out->length == body)
        buf_truncate(out, start);
}

void report_add_markdown(struct buf *out, const struct report *report, struct style style)
{
    if (!report->is_story) {
        buf_add_string(out, "## Findings: ");
        findings_add_tally(out, report);
        buf_add_string(out, report->causes.count ? "\n\n" : "\n");
    }
    VEC_EACH (cause, report->causes)
        add_cause(out, report, cause, style);
    VEC_EACH (section, report->sections)
        add_section(out, report, section, style);
}

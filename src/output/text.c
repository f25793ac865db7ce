/* The report for a terminal: findings first, then the evidence, within two screens. */
#include "text/text.h"
#include "output/cells.h"
#include "output/format.h"
#include "output/layout.h"

#include <string.h>

enum { MOST_LINES = 130, INDENT = 2, NOTE_INDENT = 6, FINDING_INDENT = 3, LABEL_WIDTH = 7 };

/* How much to show. The first allowance with which the report fits is used. */
static const struct allowance {
    size_t causes, effects, rows, noted_rows;
} allowances[] = {
    {8, 4, 6, 4}, {8, 4, 4, 4}, {8, 3, 3, 3}, {8, 3, 3, 2}, {8, 3, 2, 2},
    {6, 3, 2, 2}, {6, 2, 2, 1}, {6, 2, 1, 1}, {5, 1, 1, 1}, {4, 1, 1, 1},
    {3, 1, 1, 1}, {3, 0, 0, 0}, {1, 0, 0, 0},
};

static const struct allowance everything = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};

struct page {
    struct buf *out;
    const struct report *report;
    struct style style;
    struct allowance allowance;
    struct buf scratch;
    bool left_out; /* something that --verbose would show */
};

static void add_coloured(struct page *page, const char *code, const char *text)
{
    layout_colour(page->out, page->style.colour ? code : NULL, text);
}

static struct buf *fresh_scratch(struct page *page)
{
    buf_truncate(&page->scratch, 0);
    return &page->scratch;
}

static size_t allow(struct page *page, size_t count, size_t most)
{
    page->left_out |= count > most;
    return MIN(count, most);
}

static void add_detail(void *context, const char *label, const char *text)
{
    struct page *page = context;
    buf_repeat(page->out, ' ', FINDING_INDENT);
    buf_printf(fresh_scratch(page), "%s:", label);
    add_coloured(page, COLOUR_DIM, page->scratch.data);
    buf_repeat(page->out, ' ', LABEL_WIDTH - page->scratch.length);
    layout_wrap(page->out, text, FINDING_INDENT + LABEL_WIDTH);
}

/* A command is never wrapped, so that it can be pasted. */
static void add_command(struct page *page, const char *command, size_t indent)
{
    buf_repeat(page->out, ' ', indent);
    add_coloured(page, COLOUR_DIM, command);
    buf_add_char(page->out, '\n');
}

static void add_cause(struct page *page, size_t number, const struct cause *cause)
{
    static const char *const colours[] = {COLOUR_CYAN, COLOUR_YELLOW, COLOUR_RED};
    static const char *const words[] = {"INFO", "WARNING", "CRITICAL"};
    const struct finding *lead = cause->findings.items[0];
    buf_printf(page->out, "\n%zu. ", number);
    add_coloured(page, colours[cause->severity], words[cause->severity]);
    buf_add_char(page->out, ' ');
    layout_wrap(page->out, cause->message, FINDING_INDENT);
    cause_write_details(page->report, cause,
                        allow(page, cause->findings.count - 1, page->allowance.effects), add_detail,
                        page);
    finding_add_command(fresh_scratch(page), page->report, lead, page->style.inputs);
    if (page->scratch.length > 0)
        add_command(page, page->scratch.data, FINDING_INDENT);
}

static void add_title(struct page *page, const char *title, const char *text)
{
    add_coloured(page, COLOUR_BOLD, title);
    buf_add_string(page->out, text ? ": " : "");
    layout_wrap(page->out, text ? text : "", INDENT);
}

static void add_findings(struct page *page)
{
    const struct report *report = page->report;
    size_t shown = allow(page, report->causes.count, page->allowance.causes);
    findings_add_tally(fresh_scratch(page), report);
    if (shown < report->causes.count)
        buf_printf(&page->scratch, "; the worst %zu follow", shown);
    add_title(page, "Findings", buf_string(&page->scratch));
    for (size_t i = 0; i < shown; i++)
        add_cause(page, i + 1, &report->causes.items[i]);
}

/* A note in a column named `chain` has a line for each frame. */
static void add_note(struct page *page, const char *column, struct cell cell)
{
    if (cell.text && text_equal(column, "open_with")) {
        add_command(page, cell.text, NOTE_INDENT);
        return;
    }
    heading_add(fresh_scratch(page), column);
    buf_add_string(&page->scratch, ": ");
    size_t indent = NOTE_INDENT + text_width(page->scratch.data);
    buf_repeat(page->out, ' ', NOTE_INDENT);
    add_coloured(page, COLOUR_DIM, page->scratch.data);
    cell_add_readable(fresh_scratch(page), column, cell);
    buf_add_char(&page->scratch, '\0');
    char *line = page->scratch.data;
    for (char *end; text_equal(column, "chain") && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        layout_wrap(page->out, line, indent + INDENT);
        buf_repeat(page->out, ' ', indent);
    }
    layout_wrap(page->out, line, indent + INDENT);
}

static void align_rows(struct page *page, const struct report_table *table, size_t rows,
                       struct aligned *aligned)
{
    const struct grid *grid = &table->grid;
    column_list columns = visible_columns(page->report, table, rows);
    VEC_EACH (column, columns) {
        heading_add(fresh_scratch(page), grid->columns.items[*column]);
        report_reword(page->report, &page->scratch);
        aligned_add_column(aligned, buf_string(&page->scratch));
    }
    for (size_t row = 0; row < rows; row++) {
        VEC_EACH (column, columns) {
            struct cell cell = *grid_cell(grid, row, *column);
            cell_add_readable(fresh_scratch(page), grid->columns.items[*column], cell);
            aligned_add_cell(aligned, buf_string(&page->scratch), cell_is_number(cell));
        }
    }
    aligned_fit(aligned, PAGE_WIDTH - INDENT);
    VEC_RELEASE(columns);
}

static void add_table(struct page *page, const struct report_table *table)
{
    size_t most = table->notes.count ? page->allowance.noted_rows : page->allowance.rows;
    bool hidden = table->verbose_only && !page->style.verbose;
    size_t rows = allow(page, grid_rows(&table->grid), hidden ? 0 : most);
    if (rows == 0)
        return;
    struct aligned aligned = {0};
    align_rows(page, table, rows, &aligned);
    buf_repeat(page->out, ' ', INDENT);
    aligned_add_row(page->out, &aligned, 0);
    for (size_t row = 0; row < rows; row++) {
        buf_repeat(page->out, ' ', INDENT);
        aligned_add_row(page->out, &aligned, row + 1);
        VEC_EACH (note, table->notes) {
            struct cell cell = *grid_cell(&table->grid, row, *note);
            if (cell.type != CELL_NULL)
                add_note(page, table->grid.columns.items[*note], cell);
        }
    }
    aligned_release(&aligned);
}

static void add_section(struct page *page, const struct section *section)
{
    bool is_empty = grid_rows(&section->text) == 0;
    VEC_EACH (table, section->tables)
        is_empty &= grid_rows(&table->grid) == 0;
    if (is_empty)
        return;
    buf_separate(page->out, "\n");
    buf_add_string(fresh_scratch(page), section->title);
    report_reword(page->report, &page->scratch);
    add_title(page, buf_string(&page->scratch),
              grid_rows(&section->text) ? grid_cell(&section->text, 0, 0)->text : NULL);
    for (size_t row = 1; row < grid_rows(&section->text); row++) {
        const char *line = grid_cell(&section->text, row, 0)->text;
        if (line) {
            buf_repeat(page->out, ' ', INDENT);
            layout_wrap(page->out, line, 2 * (size_t)INDENT);
        }
    }
    VEC_EACH (table, section->tables)
        add_table(page, table);
}

static bool lacks(const struct section *section, const char *reason)
{
    return section->applies && section->unmeasured && text_equal(section->unmeasured, reason);
}

/* Sections that lack the same data share a line, which the first of them prints. */
static bool describe_lack(struct page *page, const struct section *first)
{
    struct buf *line = fresh_scratch(page);
    VEC_EACH (section, page->report->sections) {
        if (!lacks(section, first->unmeasured))
            continue;
        if (section < first)
            return false;
        buf_separate(line, ", ");
        buf_add_string(line, section->title);
    }
    report_reword(page->report, line);
    if (line->length > 0)
        buf_printf(line, ": %s", first->unmeasured);
    return line->length > 0;
}

static void add_unmeasured(struct page *page)
{
    bool has_title = false;
    VEC_EACH (section, page->report->sections) {
        if (!describe_lack(page, section))
            continue;
        if (!has_title) {
            buf_add_char(page->out, '\n');
            add_title(page, "Not measured", NULL);
        }
        has_title = true;
        buf_repeat(page->out, ' ', INDENT);
        layout_wrap(page->out, page->scratch.data, 2 * (size_t)INDENT);
    }
}

static void add_page(struct page *page)
{
    page->left_out = false;
    if (!page->report->is_story)
        add_findings(page);
    VEC_EACH (section, page->report->sections)
        add_section(page, section);
    add_unmeasured(page);
    if (page->left_out) {
        buf_add_char(page->out, '\n');
        add_coloured(page, COLOUR_DIM,
                     "Tables show their first rows. --verbose has more, with call chains.");
        buf_add_char(page->out, '\n');
    }
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

void report_add_text(struct buf *out, const struct report *report, struct style style)
{
    struct page page = {.out = out, .report = report, .style = style};
    size_t start = out->length;
    bool shows_all = style.verbose || report->is_story;
    for (size_t i = 0; i < COUNT_OF(allowances); i++) {
        buf_truncate(out, start);
        page.allowance = shows_all ? everything : allowances[i];
        add_page(&page);
        if (shows_all || count_lines(out->data + start) <= MOST_LINES)
            break;
    }
    buf_release(&page.scratch);
}

#include "output/html.h"

#include "analysis/story.h"
#include "analysis/totals.h"
#include "output/cells.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FINDINGS = 200, MOST_EFFECTS = 20 };

/* XML has no way to write most control characters, or U+FFFE and U+FFFF. */
void html_add_text(struct buf *out, const char *text)
{
    struct buf safe = {0};
    text_add_escaped(&safe, text);
    for (const char *at = buf_string(&safe); *at; at++) {
        if (*at == '\xef' && at[1] == '\xbf' && (at[2] == '\xbe' || at[2] == '\xbf')) {
            buf_add_string(out, "\ufffd");
            at += 2;
        } else if (strchr("<>&\"'", *at)) {
            buf_printf(out, "&#%d;", *at);
        } else {
            buf_add_char(out, *at);
        }
    }
    buf_release(&safe);
}

/* For call chains and SQL, whose line breaks are t9's own. */
static void add_lines(struct buf *out, const char *text)
{
    while (*text) {
        char *line = mem_copy_text(text, strcspn(text, "\n"));
        html_add_text(out, line);
        text += strlen(line);
        if (*text && *++text)
            buf_add_char(out, '\n');
        mem_free(line);
    }
}

static void add_element(struct buf *out, const char *opening, const char *text, const char *closing)
{
    if (!text || !*text)
        return;
    buf_add_string(out, opening);
    html_add_text(out, text);
    buf_add_string(out, closing);
}

/* Releases the text. */
static void add_reworded(struct buf *out, const struct report *report, struct buf *text)
{
    report_reword(report, text);
    html_add_text(out, buf_string(text));
    buf_release(text);
}

static void add_verdict(struct buf *out, const struct grid *lines)
{
    const char *verdict = grid_cell(lines, 0, 0)->text;
    add_element(out, "<p id=\"verdict\" data-verdict=\"", verdict, "\">");
    add_element(out, "<strong>Verdict: ", verdict, "</strong></p>");
    for (size_t row = 1; row < grid_rows(lines); row++)
        add_element(out, "<p>", grid_cell(lines, row, 0)->text, "</p>");
}

void html_add_summary(struct buf *out, const struct report *report)
{
    if (report->verdict)
        add_verdict(out, &report->sections.items[0].text);
    VEC_EACH (section, report->sections) {
        if (text_equal(section->name, "summary") && grid_rows(&section->text) > 0)
            add_element(out, "<p>", grid_cell(&section->text, 0, 0)->text, "</p>");
    }
}

static void add_detail(void *out, const char *term, const char *text)
{
    buf_printf(out, "<dt>%s</dt>", term);
    add_element(out, "<dd>", text, "</dd>");
}

static void add_moment(struct buf *out, const struct finding *finding)
{
    if (finding->process_id.type == CELL_INTEGER)
        buf_printf(out, " data-process=\"%" PRId64 "\"", finding->process_id.integer);
    if (finding->start_ns.type == CELL_INTEGER)
        buf_printf(out, " data-start=\"%" PRId64 "\" data-dur=\"%.0f\"", finding->start_ns.integer,
                   finding->dur_ns.real);
}

static void add_subject(struct buf *out, const struct report *report, const struct grid *rows,
                        size_t row)
{
    struct subject subject = subject_of_row(report, rows, row);
    if (subject.kind == SUBJECT_NONE)
        return;
    buf_add_string(out, " data-story=\"");
    subject_add_options(out, &subject);
    buf_add_char(out, '"');
}

static void add_sql(struct buf *out, const char *sql)
{
    buf_add_string(out, "<details class=\"sql\"><summary>SQL</summary><pre>");
    add_lines(out, sql);
    buf_add_string(out, "</pre></details>");
}

static bool has_content(const struct section *section)
{
    bool any = (section->applies && section->unmeasured) || grid_rows(&section->text) > 0;
    VEC_EACH (table, section->tables)
        any |= grid_rows(&table->grid) > 0;
    return any;
}

static void add_title(struct buf *out, const struct report *report, const struct section *section)
{
    struct buf title = {0};
    buf_add_string(&title, section->title);
    add_reworded(out, report, &title);
}

static bool has_found(const struct section *section, const struct cause *cause)
{
    VEC_EACH (finding, cause->findings) {
        if (text_equal((*finding)->analyzer, section->name))
            return true;
    }
    return false;
}

static void add_evidence_links(struct buf *out, const struct report *report,
                               const struct cause *cause)
{
    size_t links = 0;
    VEC_EACH (section, report->sections) {
        if (!has_found(section, cause) || !has_content(section))
            continue;
        buf_add_string(out, links++ ? ", " : "<dt>Evidence</dt><dd>");
        add_element(out, "<a href=\"#evidence-", section->name, "\">");
        add_title(out, report, section);
        buf_add_string(out, "</a>");
    }
    if (links > 0)
        buf_add_string(out, "</dd>");
}

static void add_cause(struct buf *out, const struct report *report, const struct cause *cause,
                      struct style style, enum html_kind kind)
{
    const struct finding *lead = cause->findings.items[0];
    const char *severity = severity_names[cause->severity];
    struct buf command = {0};
    buf_printf(out, "<li class=\"finding %s\"", severity);
    add_element(out, " data-rule=\"", lead->rule, "\"");
    add_moment(out, lead);
    if (kind != HTML_PLAIN)
        add_subject(out, report, lead->rows, lead->row);
    buf_printf(out, "><p><span class=\"badge\">%zu · %s</span> ",
               (size_t)(cause - report->causes.items) + 1, severity);
    html_add_text(out, cause->message);
    buf_add_string(out, "</p><dl>");
    cause_write_details(report, cause, MOST_EFFECTS, add_detail, out);
    if (cause->findings.count - 1 > MOST_EFFECTS)
        buf_printf(out, "<dt>Cut</dt><dd>The first %d effects of %zu are shown.</dd>", MOST_EFFECTS,
                   cause->findings.count - 1);
    add_evidence_links(out, report, cause);
    buf_add_string(out, "</dl>");
    finding_add_command(&command, report, lead, style.inputs);
    add_element(out, "<code>", command.data, "</code>");
    buf_release(&command);
    if (kind == HTML_RUNNABLE)
        add_sql(out, lead->sql);
    buf_add_string(out, "</li>\n");
}

size_t html_findings_shown(const struct report *report)
{
    return MIN(report->causes.count, MOST_FINDINGS);
}

void html_add_findings(struct buf *out, const struct report *report, struct style style,
                       enum html_kind kind)
{
    if (report->is_story)
        return;
    buf_add_string(out, "<section id=\"findings\"><h2>Findings <small>");
    findings_add_tally(out, report);
    size_t shown = html_findings_shown(report);
    buf_add_string(out, "</small></h2>\n");
    if (shown < report->causes.count)
        buf_printf(out,
                   "<p class=\"help\">The list is cut to the worst %zu of %zu findings. "
                   "--format json has them all.</p>\n",
                   shown, report->causes.count);
    buf_add_string(out, "<ol>\n");
    for (size_t i = 0; i < shown; i++)
        add_cause(out, report, &report->causes.items[i], style, kind);
    buf_add_string(out, "</ol></section>");
}

/* Returns the value to sort by: the number in the column NAME_sort, or else the cell itself. */
static struct cell value_of(const struct grid *grid, size_t row, size_t column)
{
    struct buf name = {0};
    buf_printf(&name, "%s_sort", grid->columns.items[column]);
    struct cell value = grid_get(grid, row, buf_string(&name));
    buf_release(&name);
    return cell_is_number(value) ? value : *grid_cell(grid, row, column);
}

/* A number is sorted by its exact value, and shortened text is shown in full on hover. */
static void add_cell(struct buf *out, const char *column, struct cell cell, struct cell value)
{
    struct buf text = {0};
    cell_add_readable(&text, column, cell);
    buf_add_string(out, "<td");
    if (cell_is_number(value)) {
        buf_add_string(out, " data-value=\"");
        cell_add_exact(out, value);
        buf_add_char(out, '"');
    } else if (cell.text && !text_equal(cell.text, text.data)) {
        add_element(out, " title=\"", cell.text, "\"");
    }
    bool is_chain = text_equal(column, "chain");
    buf_add_string(out, is_chain ? " class=\"lines\">" : ">");
    (is_chain ? add_lines : html_add_text)(out, buf_string(&text));
    buf_add_string(out, "</td>");
    buf_release(&text);
}

static void add_headings(struct buf *out, const struct report *report, const struct grid *grid,
                         const column_list *columns)
{
    buf_add_string(out, "<thead><tr>");
    VEC_EACH (column, *columns) {
        bool is_numeric = false;
        for (size_t row = 0; row < grid_rows(grid); row++)
            is_numeric |= cell_is_number(value_of(grid, row, *column));
        struct buf heading = {0};
        heading_add(&heading, grid->columns.items[*column]);
        buf_printf(out, "<th scope=\"col\"%s>", is_numeric ? " class=\"number\"" : "");
        add_reworded(out, report, &heading);
        buf_add_string(out, "</th>");
    }
    buf_add_string(out, "</tr></thead>\n");
}

static void add_rows(struct buf *out, const struct report *report, const struct grid *grid,
                     const column_list *columns, size_t rows, enum html_kind kind)
{
    buf_add_string(out, "<tbody>");
    for (size_t row = 0; row < rows; row++) {
        buf_add_string(out, "<tr");
        add_moment(out, &(struct finding){.process_id = grid_get(grid, row, "process_id"),
                                          .start_ns = grid_get(grid, row, "start_ns"),
                                          .dur_ns = grid_get(grid, row, "dur_ns")});
        if (kind != HTML_PLAIN)
            add_subject(out, report, grid, row);
        buf_add_char(out, '>');
        VEC_EACH (column, *columns)
            add_cell(out, grid->columns.items[*column], *grid_cell(grid, row, *column),
                     value_of(grid, row, *column));
        buf_add_string(out, "</tr>\n");
    }
    buf_add_string(out, "</tbody>");
}

static void add_cut(struct buf *out, const struct report_table *table, size_t rows)
{
    size_t all = grid_rows(&table->grid) + table->rows_cut;
    bool is_uncounted = table->rows_cut > 0 && all > MOST_ROWS_COUNTED;
    if (rows == all)
        return;
    buf_printf(out, ": %zu of %s", rows, is_uncounted ? "over " : "");
    quantity_add(out, UNIT_NONE, (double)(all - is_uncounted));
    buf_add_string(out, "<span class=\"cut\">. Sorting ranks only the rows shown</span>");
}

static void add_table(struct buf *out, const struct report *report,
                      const struct report_table *table, enum html_kind kind)
{
    size_t rows = MIN(grid_rows(&table->grid), HTML_MOST_ROWS);
    column_list columns = table_and_note_columns(report, table, rows);
    struct buf name = {0};
    heading_add(&name, table->name);
    buf_printf(out, "<details class=\"table\"%s><summary>", table->verbose_only ? "" : " open");
    add_reworded(out, report, &name);
    add_cut(out, table, rows);
    buf_add_string(out, "</summary><div class=\"rows\" tabindex=\"0\"><table>");
    add_headings(out, report, &table->grid, &columns);
    add_rows(out, report, &table->grid, &columns, rows, kind);
    buf_add_string(out, "</table></div>");
    if (kind == HTML_RUNNABLE)
        add_sql(out, table->sql);
    buf_add_string(out, "</details>\n");
    VEC_RELEASE(columns);
}

static void add_section(struct buf *out, const struct report *report, const struct section *section,
                        enum html_kind kind)
{
    if (!has_content(section))
        return;
    buf_printf(out, "<section class=\"%s\"", section->unmeasured ? "unmeasured" : "analyzer");
    add_element(out, " id=\"evidence-", section->name, "\"><h3>");
    add_title(out, report, section);
    buf_add_string(out, "</h3>\n");
    add_element(out, "<p>Not measured: ", section->applies ? section->unmeasured : NULL, "</p>\n");
    for (size_t row = 0; row < grid_rows(&section->text); row++)
        add_element(out, "<p>", grid_cell(&section->text, row, 0)->text, "</p>\n");
    VEC_EACH (table, section->tables) {
        if (grid_rows(&table->grid) > 0)
            add_table(out, report, table, kind);
    }
    buf_add_string(out, "</section>\n");
}

void html_add_sections(struct buf *out, const struct report *report, enum html_kind kind)
{
    VEC_EACH_FROM (section, report->sections, report->verdict ? 1 : 0) {
        if (!section->unmeasured)
            add_section(out, report, section, kind);
    }
    VEC_EACH (section, report->sections) {
        if (section->unmeasured)
            add_section(out, report, section, kind);
    }
}

/* A report's findings and sections as HTML, for the slots of page/assets/page.html. */
#pragma once

#include "output/format.h"

/* Text that stays text, in an element or in a quoted attribute, of HTML or of XML. */
void html_add_text(struct buf *out, const char *text);

/* A comparison's verdict, or the line that says what the input is. */
void html_add_summary(struct buf *out, const struct report *report);

enum html_kind {
    HTML_PLAIN,
    HTML_RUNNABLE, /* of a trace: its queries run in `t9 sql`, and its rows have stories */
};

enum { HTML_MOST_ROWS = 300 }; /* of a table */

void html_add_findings(struct buf *out, const struct report *report, struct style style,
                       enum html_kind kind);
void html_add_sections(struct buf *out, const struct report *report, enum html_kind kind);

/* How many of the causes the page lists. They are the first, and so the worst. */
size_t html_findings_shown(const struct report *report);

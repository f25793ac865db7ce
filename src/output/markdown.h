/* Pieces of GitHub-flavoured Markdown. */
#pragma once

#include "containers/buf.h"

/* Text that stays text: no markup, HTML, table cell or line can start inside it. */
void markdown_add_text(struct buf *out, const char *text);

/* Adds "| text " to a table's row. */
void markdown_add_cell(struct buf *out, const char *text);

/* Adds a cell of the row under the headings. */
void markdown_add_rule(struct buf *out, bool align_right);

void markdown_end_row(struct buf *out);

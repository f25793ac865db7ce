/* Values as text. Nothing here is escaped: that is the job of each format. */
#pragma once

#include "analysis/report.h"
#include "containers/buf.h"

/* Writes a value with every digit. NULL gives nothing. */
void cell_add_exact(struct buf *out, struct cell cell);

void cell_add_json(struct buf *out, struct cell cell);

/* Writes a value for people. The column's name decides on units, offsets and short forms. */
void cell_add_readable(struct buf *out, const char *column, struct cell cell);

/* "spawn_loc" stays "spawn loc", and "dur_ns" becomes "dur". */
void heading_add(struct buf *out, const char *column);

/* The columns that are worth showing for the first `rows` rows. The caller releases the list. */
column_list visible_columns(const struct report *report, const struct report_table *table,
                            size_t rows);

/* The visible columns and then the notes, for a page that is wide enough for both. */
column_list table_and_note_columns(const struct report *report, const struct report_table *table,
                                   size_t rows);

/* The finding's place, or else its file and line, or nothing. */
void finding_add_where(struct buf *out, const struct finding *finding);

/* Shows the lines under a cause's message that have text: When, Where, Cause, Also and Try. */
typedef void detail_writer(void *context, const char *label, const char *text);
void cause_write_details(const struct report *report, const struct cause *cause, size_t effects,
                         detail_writer *write, void *context);

/* Writes the `t9 explain` options that open the finding: its own, or its time, or nothing. */
void finding_add_explain(struct buf *out, const struct report *report,
                         const struct finding *finding);

/* The whole command, or nothing. */
void finding_add_command(struct buf *out, const struct report *report,
                         const struct finding *finding, const char *inputs);

/* "1 critical, 2 warnings", or that there are none. */
void findings_add_tally(struct buf *out, const struct report *report);

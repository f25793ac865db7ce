/* Puts the rows of an analyzer's queries into words. */
#pragma once

#include "analysis/analyzer.h"
#include "analysis/report.h"
#include "sql/query.h"

/* One row, and all that its sentences can draw on. */
struct row_facts {
    const struct grid *rows; /* NULL for a line that has no query */
    size_t row;
    const params *values;                /* facts too, unless the row has one of that name */
    const struct yaml *messages;         /* the analyzer's */
    const struct vocabulary *vocabulary; /* the report's */
    const struct vocabulary *adviser;    /* that of the row's own process */
};

/* The row's column of that name, or else the parameter, or else NULL. */
struct cell row_fact(const struct row_facts *facts, const char *name);

/* Leaves `line` empty if a fact outside its clauses is missing. */
bool word_line(struct buf *line, const char *message, const struct row_facts *facts,
               struct error *err);

/*
 * Sets a finding's message, brief, advice, place, file, line and explain: from the columns of those
 * names if the row has a `message`, and otherwise from its facts. The pool owns what is made.
 */
bool word_finding(struct finding *finding, const struct row_facts *facts, text_pool *pool,
                  struct error *err);

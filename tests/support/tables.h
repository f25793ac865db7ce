/* Reads inputs in this process, for tests that read thousands, and compares rows as lines. */
#pragma once

#include "dataset/view.h"
#include "support/test.h"

/* Fills the base tables of a zeroed model. `paths` ends with NULL. Release it either way. */
bool load_model(struct model *model, const char *const *paths, struct error *err);

/* The same, for input that has to be readable. */
void require_model(struct model *model, const char *const *paths);

/*
 * A line for each row: the table's name, then the cells. Each of `facts`, which ends with NULL, is
 * a table and some of its columns, such as "polls start_ns dur_ns". A row with a NULL in one of
 * them claims nothing, and is left out. So is one with 0 in a column that is marked, as "certain?".
 */
const char *facts_of(struct model *model, const char *const *facts);

/* Every cell of every table but those named in `except`, with the names of the columns. */
const char *whole_model(struct model *model, const char *except);

/* The first problem of that kind, or NULL. */
const struct problem *find_problem(const struct model *model, const char *kind);

/* Each line of `lines` is one of `allowed`. */
void check_lines_within(const char *file, int line, const char *lines, const char *allowed,
                        const char *complaint);
#define assert_lines_within(lines, allowed, complaint)                                             \
    check_lines_within(HERE, lines, allowed, complaint)

/* Like assert_text(), for long texts: it shows the first line that differs. */
void check_same_lines(const char *file, int line, const char *actual, const char *expected,
                      const char *context);
#define assert_same_lines(actual, expected, context)                                               \
    check_same_lines(HERE, actual, expected, context)

size_t count_lines(const char *text);

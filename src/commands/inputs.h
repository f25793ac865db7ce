/* Opens the INPUT arguments as the options say, showing progress and warning of damage. */
#pragma once

#include "commands/command.h"
#include "dataset/dataset.h"

/* The request for the operands from `first` on. */
struct dataset_request dataset_operands(const struct invocation *invocation, size_t first);

/* A bit for each enum optional_data that a query cannot read, since it does not name its table. */
unsigned unread_by_sql(const char *sql);

/* The result borrows from the arguments. */
bool read_options_parse(const struct arguments *arguments, struct read_options *options,
                        struct error *err);

/* Under --strict, damage is an error. Release the dataset whether or not this succeeds. */
bool dataset_open(struct dataset *dataset, struct invocation *invocation,
                  struct dataset_request request, struct error *err);

enum { MOST_WARNINGS = 10 };

/*
 * Warns of one of `total` problems. The warning at MOST_WARNINGS counts the rest, and later calls
 * print nothing.
 */
void warn_of_problem(const char *path, const char *message, size_t index, size_t total);

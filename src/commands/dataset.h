/* Takes INPUT arguments through every stage, up to a connection that is ready for queries. */
#pragma once

#include "commands/command.h"
#include "load/load.h"
#include "sql/view.h"

struct dataset {
    struct view view; /* its model is empty when a database is queried in place */
    struct database_input saved;
    struct selection selection; /* from the options */
};

struct dataset_request {
    const char *const *inputs;
    size_t input_count;
    bool in_place; /* a saved database may be queried as it is, if no option would change it */
    bool strict;   /* as --strict, but a missing segment or a saved sample is refused too */
    bool is_brief; /* only built-in analyzers will read it: see struct read_options */
};

/* Warns of damaged input, or fails on it under --strict. Release it whether or not this succeeds.
 */
bool dataset_open(struct dataset *dataset, struct invocation *invocation,
                  struct dataset_request request, struct error *err);
void dataset_release(struct dataset *dataset);

/* The request for the operands from `first` on. */
struct dataset_request dataset_operands(const struct invocation *invocation, size_t first);

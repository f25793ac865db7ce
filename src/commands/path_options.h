/* The options that `t9 tree` and `t9 export` share. */
#pragma once

#include "commands/inputs.h"
#include "commands/options.h"
#include "tree/filter.h"
#include "tree/scope.h"

#define PATH_OPTIONS                                                                               \
    (OPTION(SOURCE) | OPTION(EVENT) | OPTION(FOCUS) | OPTION(IGNORE) | OPTION(HIDE))
#define SCOPE_OPTIONS                                                                              \
    (OPTION(WORKER) | OPTION(TASK) | OPTION(POLL) | OPTION(SPAWN_LOC) | OPTION(SPANS) |            \
     OPTION(MIN_POLL))

/* Sets the source, the event and the patterns. Release the filter whether or not this succeeds. */
bool parse_path_options(const struct arguments *arguments, struct path_query *query,
                        struct path_filter *filter, struct error *err);

bool parse_scope(const struct arguments *arguments, struct scope *scope, struct error *err);

/* dataset_open() on all operands, keeping what the query's source needs. */
bool open_for_paths(struct dataset *dataset, struct invocation *invocation,
                    const struct path_query *query, struct error *err);

/* model_mask_names(), and the same for the query's event, so that it still matches its samples. */
void mask_for_paths(struct model *model, struct path_query *query);

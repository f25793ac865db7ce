/*
 * Narrowing a view to a kind of request or a span name derives everything anew. The commonest
 * budgets on those need only the durations that the whole view already has. The analyzers' own
 * queries cannot give them, since they read a row that pools all names, and no rollup pools one
 * name over several processes. A test holds each shortcut to what the narrowed view gives.
 */
#pragma once

#include "gate/budget.h"

/*
 * Whether a kind's figures are the same in the whole model as in one narrowed to it. Where requests
 * are told from sampled stacks or inferred polls, the analyzer asks how well that kind's were.
 */
bool kinds_stand_alone(const struct model *model);

/*
 * A query on a view that is not narrowed, that gives the budget's value and observations, or no row
 * where narrowing could give others. Its parameter is :name. The caller frees it. NULL if there is
 * none.
 */
char *shortcut_query(const struct budget *budget, const char **name);

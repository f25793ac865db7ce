/* Waits, their roles, requests, and why those lost time. docs/internals.md defines them. */
#pragma once

#include "derive/select.h"

struct waiting;

/*
 * A path leads through any task at any time, so use this when the selection has clipped the
 * processes, but before it drops any rows. NULL if there are no polls and no spans.
 */
struct waiting *waiting_new(struct model *model, const struct selection *selection,
                            bool lists_waits);
void waiting_free(struct waiting *waiting);

/* These may run side by side, as jobs in this order. */
void waiting_judge(struct waiting *waiting);     /* the tables of requests, waits and causes */
void waiting_add_paths(struct waiting *waiting); /* `critical_paths` */

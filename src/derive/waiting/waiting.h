/* Waits, critical paths, and the causes that are read from them. docs/waiting.md defines them. */
#pragma once

#include "derive/select.h"

struct waiting;

/*
 * A path leads through any task at any time, so use this when the selection has clipped the
 * processes, but before it drops any rows. NULL if there are no polls.
 */
struct waiting *waiting_new(struct model *model, const struct selection *selection,
                            bool lists_waits);
void waiting_free(struct waiting *waiting);

/* These may run side by side, as jobs in this order: the first is awaited by the rest. */
void waiting_prepare(struct waiting *waiting);
void waiting_list_all(struct waiting *waiting);    /* `waits`, if `lists_waits` */
void waiting_find_causes(struct waiting *waiting); /* `wait_causes` */
void waiting_count_own(struct waiting *waiting);   /* `request_waits` and `wait_sites` */
void waiting_add_paths(struct waiting *waiting);   /* `critical_paths` */

/* Adds these spans' paths to `critical_paths`, but for those that are there. */
void add_critical_paths_of(struct model *model, const struct span *const *spans, size_t count);

/* Waits, critical paths, and the causes that are read from them. docs/waiting.md defines them. */
#pragma once

#include "derive/select.h"

/*
 * Fills `critical_paths`, `wait_causes` and the other rollups of requests' waiting, and `waits`
 * if `lists_waits`. A path leads through any task at any time, so call this when the selection
 * has clipped the processes, but before it drops any rows.
 */
void roll_up_waiting(struct model *model, const struct selection *selection, bool lists_waits);

/* Adds these spans' paths to `critical_paths`, but for those that are there. */
void add_critical_paths_of(struct model *model, const struct span *const *spans, size_t count);

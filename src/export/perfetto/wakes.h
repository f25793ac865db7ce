/* Finds the wake that made a poll's task ready. */
#pragma once

#include "containers/sort.h"
#include "model/model.h"

/* Valid until `wakes` changes. Keys are tasks, and values are indexes in it. */
keyed_vec wakes_by_task(const struct model *model);

/* NULL if it was not woken, or the wake lies before the window. */
const struct wake *wake_of_poll(const struct model *model, const keyed_vec *by_task,
                                const struct poll *poll);

/* Finds the wake that made each poll's task ready. */
#pragma once

#include "model/model.h"

/*
 * For each poll in turn, 1 + an index in `wakes`, or 0 if it was not woken or the wake lies before
 * the window. The caller frees it.
 */
uint32_t *wakes_by_poll(const struct model *model);

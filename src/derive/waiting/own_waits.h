/*
 * Fills `request_waits` and `wait_sites` from the waits of each span's own task. No path is walked,
 * so every request can be counted.
 */
#pragma once

#include "derive/waiting/requests.h"

/* With `counts_inner`, spans inside other spans are requests too. */
void add_own_waits(struct model *model, const struct histories *histories,
                   const request_groups *groups, bool counts_inner);

/* As much as the trace shows of an unfinished span, with the wait in which it was left. */
struct request request_so_far(const struct histories *histories, const struct span *span);

/* Of the wait between two polls, either of which may be NULL. Empty if the evidence is unsound. */
struct wait_story trusted_story(const struct histories *histories, int64_t task_id,
                                const struct poll *before, const struct poll *after);

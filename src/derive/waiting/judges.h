/* The three questions that find causes. Each adds to `causes`. */
#pragma once

#include "derive/waiting/causes.h"

/* service.c: makes queues of the calls that one task or a pool serves in turn. */
void find_served_queues(struct causes *causes, await_list *awaits);

/* stuck.c: adds the hangs, and takes the role from their awaits, so that they count only once. */
void judge_stuck_tasks(struct causes *causes, await_list *awaits, const value_list *longest_ended);

/* queues.c */
void judge_queues(struct causes *causes);

/* calls.c */
void judge_slow_requests(struct causes *causes);

/*
 * Whether the judges need an await: it is in a queue, it never ended, or it is a call that may be
 * served in turn. Outside requests, only a server's connection is known to be making a call.
 */
static inline bool is_for_judges(const struct roles *roles, const struct await *await)
{
    if (await->dur_ns == 0 || await->is_hidden || await->task->is_internal == 1)
        return false;
    if (await->role == ROLE_QUEUE || !await->woken_by)
        return await->role != ROLE_PAUSE && (!await->task->helper || await->evidence == BY_RULE);
    return (await->woken_by == WOKEN_BY_TASK || await->woken_by == WOKEN_BY_THREAD) &&
           await->role == ROLE_CALL && await->evidence != BY_RULE &&
           (await->request || habits_of_class(roles, await->task)->idles_by_rule);
}

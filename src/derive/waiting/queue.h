/* The awaits that seem to be for one thing, and what can be measured of the queue for it. */
#pragma once

#include "derive/waiting/study.h"

/* All of these take awaits in order of their starts, and at least one. */

/* The most that waited at once. */
int64_t queue_length(const struct study *study, const await_list *awaits);

/*
 * If awaits take longer the more were waiting before them, they are served in turn, and this is
 * how long one takes with none ahead. Otherwise they run side by side, and it is NULL_INT.
 */
int64_t service_time(const struct study *study, const await_list *awaits);

/* How many were served at a time, if each took `service_ns`. 0 if others must have been. */
int64_t servers(const struct study *study, const await_list *awaits, int64_t service_ns);

/* How many held what they waited for at a time: for each turn on a path, that many waits ended. */
int64_t permits(const struct study *study, const await_list *awaits);

/* Whether the task woke other waiters in the course of its turn, and not just at its end. */
bool served_others(const struct study *study, const struct await *await);

/* How long within the window the task was not waiting for other tasks to give it work. */
int64_t busy_time(const struct study *study, int64_t task_id);

/*
 * Where a task ran during its turn. A time slice may go on long before a lock is taken and after it
 * is released, so the stack of the whole poll will not do.
 */
row_id stack_during(const struct study *study, const struct turn *turn);

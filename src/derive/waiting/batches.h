/*
 * Reading a task's awaits is most of the work, since its polls lie far apart. So each thread reads
 * those of a batch of tasks, and then waits for its turn to hand them on while they are in its
 * cache.
 */
#pragma once

#include "derive/waiting/awaits.h"

/* Gets one task's awaits, without sites. There is at least one, and the list cannot grow. */
typedef void task_visitor(void *context, await_list *awaits);

/* Visits one task at a time, in the order of their spawns. */
void each_task_in_turn(const struct family *family, task_visitor *visit, void *context);

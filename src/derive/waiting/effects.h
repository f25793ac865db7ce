/* Finds the causes that are only effects of a stall or of a larger cause. */
#pragma once

#include "derive/waiting/causes.h"

/* The long poll that kept a task's runtime from its I/O for longest between two times, or NULL. */
const struct poll *find_stall(const struct histories *histories, const struct task *task,
                              int64_t start_ns, int64_t end_ns);

/* Marks the effects, writes `wait_causes` and `blame`, and releases the causes. */
void write_causes(struct causes *causes);

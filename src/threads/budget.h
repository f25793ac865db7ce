/*
 * The memory that a process may use, and what follows from it.
 *
 * By default it is 75% of the least of the physical memory, the cgroup's limit, `ulimit -d` and
 * `ulimit -v`. A fleet shares it among the parent and its children, and the parent does not spill
 * while it merges.
 */
#pragma once

#include <stddef.h>

enum { LEAST_BUDGET_BYTES = 32 << 20 };

/* Sets the allocator's budget, and lowers the limit on threads to suit. */
void memory_budget_apply(size_t bytes);

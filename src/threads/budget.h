/* The memory that a process may use, and what follows from it. */
#pragma once

#include <stddef.h>

enum { LEAST_BUDGET_BYTES = 32 << 20 };

/* Sets the allocator's budget, and lowers the limit on threads to suit. */
void memory_budget_apply(size_t bytes);

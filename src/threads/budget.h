/* The memory that a process may use, and what follows from it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LEAST_BUDGET_BYTES = 32 << 20 };

struct memory_budget {
    size_t bytes;
    bool is_strict; /* the user gave it: see resident.h */
};

/* Sets the allocator's budget, the limit on the resident set, and lowers that on threads to suit.
 */
void memory_budget_apply(struct memory_budget budget);

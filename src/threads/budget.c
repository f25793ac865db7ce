#include "threads/budget.h"

#include "memory/mem.h"
#include "memory/resident.h"
#include "threads/parallel.h"

/* For its stack, and the spilled pages that it works in. */
enum { LEAST_BYTES_A_THREAD = 16 << 20 };

void memory_budget_apply(struct memory_budget budget)
{
    mem_set_budget(budget.bytes);
    resident_set_limit(budget.bytes, budget.is_strict);
    thread_set_limit(MIN(thread_limit(), MAX(budget.bytes / LEAST_BYTES_A_THREAD, 1)));
}

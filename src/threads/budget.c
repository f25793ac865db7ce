#include "threads/budget.h"

#include "memory/mem.h"
#include "threads/parallel.h"

/* Covers a thread's stack, and the spilled pages that it works in. */
enum { LEAST_BYTES_A_THREAD = 16 << 20 };

void memory_budget_apply(size_t bytes)
{
    mem_set_budget(bytes);
    thread_set_limit(MIN(thread_limit(), MAX(bytes / LEAST_BYTES_A_THREAD, 1)));
}

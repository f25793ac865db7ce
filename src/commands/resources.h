/* --jobs, --max-memory and --temp-dir: they change how the work is done, and never its result. */
#pragma once

#include "commands/options.h"
#include "threads/budget.h"

/* Sets the limits for the whole program. */
bool resources_apply(const struct arguments *arguments, struct error *err);

/* What resources_apply() applied. */
size_t resources_memory_budget(void);

/* --jobs, --max-memory and --temp-dir: they change how the work is done, and never its result. */
#pragma once

#include "commands/options.h"

/* Sets the limits for the whole program. */
bool resources_apply(const struct arguments *arguments, struct error *err);

/* What resources_apply() gave to mem_set_budget(). */
size_t resources_memory_budget(void);

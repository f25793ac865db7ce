#include "commands/resources.h"

#include "base/limits.h"
#include "memory/growth.h"
#include "memory/spill.h"
#include "text/units.h"
#include "threads/machine.h"
#include "threads/parallel.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

static size_t memory_budget;

size_t resources_memory_budget(void)
{
    return memory_budget;
}

static bool apply_jobs(const struct arguments *arguments, struct error *err)
{
    size_t jobs = 0;
    if (!option_count(arguments, OPTION_JOBS, &jobs, err))
        return false;
    if (jobs)
        thread_set_limit(jobs);
    return true;
}

static bool apply_directory(const struct arguments *arguments, struct error *err)
{
    const char *directory = option_value(arguments, OPTION_TEMP_DIR);
    spill_set_directory(directory);
    int failure = directory ? spill_try_directory() : 0;
    if (failure)
        return FAIL(err, STATUS_IO, "--temp-dir: cannot write a temporary file in %s: %s",
                    directory, strerror(failure));
    sqlite3_temp_directory = mem_require(sqlite3_mprintf("%s", spill_directory()));
    return true;
}

static bool apply_budget(const struct arguments *arguments, struct error *err)
{
    const char *text = option_value(arguments, OPTION_MAX_MEMORY);
    size_t available = machine_memory();
    double bytes = fmax((double)available * 0.75, LEAST_BUDGET_BYTES);
    if (text && !quantity_parse_as(text, UNIT_BYTES, &bytes, err))
        return option_blame(OPTION_MAX_MEMORY, err);
    if (bytes < LEAST_BUDGET_BYTES)
        return FAIL(err, STATUS_USAGE,
                    "--max-memory: %s is too little to work in; give %dMiB or more", text,
                    LEAST_BUDGET_BYTES >> 20);
    /* The rest of the least budget is code, and other pages that the system can take back. */
    if ((double)available < LEAST_BUDGET_BYTES * 0.75)
        return FAIL(err, STATUS_IO,
                    "a cgroup or ulimit allows %zu MiB of memory, and t9 needs %d MiB or more",
                    available >> 20, LEAST_BUDGET_BYTES / 4 * 3 >> 20);
    growth_limit(text ? (size_t)fmin(fmax(bytes, FREE_GROWTH_BYTES), (double)(SIZE_MAX / 8))
                      : FREE_GROWTH_BYTES);
    memory_budget = (size_t)fmin(bytes, fmax((double)available, LEAST_BUDGET_BYTES));
    memory_budget_apply(memory_budget);
    return true;
}

bool resources_apply(const struct arguments *arguments, struct error *err)
{
    return apply_jobs(arguments, err) && apply_directory(arguments, err) &&
           apply_budget(arguments, err);
}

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
    double bytes = (double)machine_memory() * 0.75;
    if (text && !quantity_parse_as(text, UNIT_BYTES, &bytes, err))
        return option_blame(OPTION_MAX_MEMORY, err);
    if (bytes < 1)
        return FAIL(err, STATUS_USAGE, "--max-memory: give a size above zero, such as 2GiB");
    growth_limit(text ? (size_t)fmin(fmax(bytes, FREE_GROWTH_BYTES), (double)(SIZE_MAX / 8))
                      : FREE_GROWTH_BYTES);
    /* A budget above the machine's memory would leave none for SQLite and the other libraries. */
    memory_budget = (size_t)fmin(bytes, (double)machine_memory());
    mem_set_budget(memory_budget);
    return true;
}

bool resources_apply(const struct arguments *arguments, struct error *err)
{
    return apply_jobs(arguments, err) && apply_directory(arguments, err) &&
           apply_budget(arguments, err);
}

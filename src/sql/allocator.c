#include "sql/allocator.h"

#include "memory/mem.h"

#include <limits.h>
#include <sqlite3.h>

static void *allocate(int bytes)
{
    return mem_resize(NULL, (size_t)bytes, 1);
}

static void *resize(void *block, int bytes)
{
    return mem_resize(block, (size_t)bytes, 1);
}

static int size_of(void *block)
{
    return (int)MIN(mem_size(block), INT_MAX);
}

static int round_up(int bytes)
{
    return (bytes + 7) / 8 * 8;
}

static int start(void *unused)
{
    return SQLITE_OK;
}

void sqlite_share_allocator(void)
{
    /* Counting its own memory makes SQLite take a lock for every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3_config(SQLITE_CONFIG_MALLOC,
                   &(sqlite3_mem_methods){allocate, mem_free, resize, size_of, round_up, start});
}

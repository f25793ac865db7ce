/*
 * Linked with t9's own objects, this makes t9-faulty, in which chosen calls fail. The linker's
 * --wrap sends t9's calls here, and SQLite lets its own be replaced. The environment says which:
 *
 *     FAULT=allocate|sqlite|write|kill   the kind of call; "kill" counts writes, and dies at one
 *     FAULT_AT=N                         the Nth fails. With 0 none does, and the count is printed
 *     FAULT_LASTS=1                      so do all after it
 *
 * The children of `t9 fleet` share one count with their parent.
 */
#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *chosen_kind = "";
static long failing_call;
static bool lasts, kills;
static atomic_long *calls;
static pid_t parent;

static bool fails(const char *kind, int error)
{
    if (strcmp(kind, chosen_kind) != 0)
        return false;
    long call = ++*calls;
    if (failing_call == 0 || call < failing_call || (call > failing_call && !lasts))
        return false;
    if (kills)
        kill(getpid(), SIGKILL);
    errno = error;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t bytes)
{
    return fails("allocate", ENOMEM) ? NULL : __real_malloc(bytes);
}

WRAP(void *, realloc, void *block, size_t bytes)
{
    return fails("allocate", ENOMEM) ? NULL : __real_realloc(block, bytes);
}

/* Half gets through, as on a disk that fills. */
WRAP(size_t, fwrite, const void *items, size_t size, size_t count, FILE *stream)
{
    if (stream == stderr || !fails("write", ENOSPC))
        return __real_fwrite(items, size, count, stream);
    __real_fwrite(items, 1, size * count / 2, stream);
    fgetc(stream); /* sets the error flag of a stream that is only for writing */
    errno = ENOSPC;
    return count / 2;
}

WRAP(int, fsync, int descriptor)
{
    return fails("write", EIO) ? -1 : __real_fsync(descriptor);
}

WRAP(int, rename, const char *from, const char *to)
{
    return fails("write", ENOSPC) ? -1 : __real_rename(from, to);
}

WRAP(int, link, const char *from, const char *to)
{
    return fails("write", ENOSPC) ? -1 : __real_link(from, to);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static ssize_t sqlite_pwrite(int descriptor, const void *bytes, size_t count, off_t offset)
{
    return fails("write", ENOSPC) ? -1 : pwrite(descriptor, bytes, count, offset);
}

static ssize_t sqlite_write(int descriptor, const void *bytes, size_t count)
{
    return fails("write", ENOSPC) ? -1 : write(descriptor, bytes, count);
}

static sqlite3_mem_methods sqlite_memory;

static void *sqlite_malloc(int bytes)
{
    return fails("sqlite", ENOMEM) ? NULL : sqlite_memory.xMalloc(bytes);
}

static void *sqlite_realloc(void *block, int bytes)
{
    return fails("sqlite", ENOMEM) ? NULL : sqlite_memory.xRealloc(block, bytes);
}

static void replace_sqlite_allocator(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
    sqlite3_mem_methods faulty = sqlite_memory;
    faulty.xMalloc = sqlite_malloc;
    faulty.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty);
    sqlite3_initialize(); /* after which t9 cannot put its own in */
}

static void replace_sqlite_writes(void)
{
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    vfs->xSetSystemCall(vfs, "write", (sqlite3_syscall_ptr)sqlite_write);
    vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)sqlite_pwrite);
    vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)sqlite_pwrite);
}

static void print_count(void)
{
    if (getpid() == parent)
        fprintf(stderr, "calls: %ld\n", (long)*calls);
}

/* `make coverage` writes its counts after this, through the same calls. */
__attribute__((destructor)) static void end_faults(void)
{
    chosen_kind = "";
}

__attribute__((constructor)) static void choose_fault(void)
{
    const char *kind = getenv("FAULT"), *at = getenv("FAULT_AT");
    if (!kind || !at)
        return;
    calls = mmap(NULL, sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    parent = getpid();
    kills = strcmp(kind, "kill") == 0;
    chosen_kind = kills ? "write" : kind;
    failing_call = strtol(at, NULL, 10);
    lasts = getenv("FAULT_LASTS") != NULL;
    if (strcmp(kind, "sqlite") == 0)
        replace_sqlite_allocator();
    else
        replace_sqlite_writes();
    if (failing_call == 0)
        atexit(print_count);
}

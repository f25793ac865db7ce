/*
 * Each mapping is of a file of its own, whose disk blocks are allocated first: writing to a hole on
 * a full disk would be a SIGBUS. Mapped pages count as resident until they are dropped, which loses
 * nothing, since the file holds their contents. Any memory access can make a page resident, so no
 * function call can enforce the limit. A background thread checks it instead.
 */
#define _GNU_SOURCE /* O_TMPFILE */
#include "memory/spill.h"

#include "base/cleanup.h"
#include "base/macros.h"
#include "base/thread.h"
#include "memory/sanitizers.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_BYTES_WORTH_DROPPING = 16 << 20, WATCH_INTERVAL_NS = 1000 * 1000 };

/* Kept apart from its pages, so that walking the list brings none of them in. */
struct mapping {
    void *start;
    size_t bytes;
    struct mapping *next;
};

static const char *chosen_directory;
static atomic_size_t resident_limit;
static struct mapping *mappings;
static pthread_mutex_t mappings_lock = PTHREAD_MUTEX_INITIALIZER;

void spill_set_directory(const char *directory)
{
    chosen_directory = directory;
}

const char *spill_directory(void)
{
    const char *directory = chosen_directory ? chosen_directory : getenv("TMPDIR");
    if (directory && *directory)
        return directory;
    /* /tmp is often a tmpfs, which is memory itself. */
    return access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : "/tmp";
}

void spill_set_resident_limit(size_t bytes)
{
    resident_limit = bytes;
}

static int open_nameless_file(void)
{
#ifdef O_TMPFILE
    int nameless = open(spill_directory(), O_TMPFILE | O_RDWR | O_EXCL, 0600);
    if (nameless >= 0)
        return nameless;
#endif
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/t9-XXXXXX", spill_directory());
    int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

int spill_try_directory(void)
{
    int descriptor = open_nameless_file();
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

/* 0, or an errno. */
static int allocate_blocks(int descriptor, size_t bytes)
{
#ifndef __APPLE__
    int failure = posix_fallocate(descriptor, 0, (off_t)bytes);
    if (failure != EINVAL && failure != EOPNOTSUPP && failure != EINTR)
        return failure;
#endif
    static char zeros[64 << 10];
    while (bytes > 0) {
        ssize_t written = write(descriptor, zeros, MIN(bytes, sizeof zeros));
        if (written < 0)
            return errno;
        bytes -= (size_t)written;
    }
    return 0;
}

#ifdef __linux__
/*
 * Ordinary memory may be over the limit by itself. Dropping the few spilled pages in use would then
 * only keep the work from making progress.
 */
static bool should_drop(int statm)
{
    char text[128] = "";
    char *at = pread(statm, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    if (!at)
        return false;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t resident = strtoul(at, &at, 10) * page;
    size_t of_files = strtoul(at, NULL, 10) * page;
    return resident > resident_limit && of_files > LEAST_BYTES_WORTH_DROPPING;
}

static void drop_pages(void)
{
    pthread_mutex_lock(&mappings_lock);
    for (const struct mapping *mapping = mappings; mapping; mapping = mapping->next)
        madvise(mapping->start, mapping->bytes, MADV_DONTNEED);
    pthread_mutex_unlock(&mappings_lock);
}

static void *watch_resident_set(void *unused)
{
    int statm = open("/proc/self/statm", O_RDONLY);
    if (statm < 0)
        return NULL;
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = WATCH_INTERVAL_NS}, NULL);
        if (should_drop(statm))
            drop_pages();
    }
}
#endif

static void start_watching(void)
{
#ifdef __linux__
    pthread_t thread;
    if (thread_start_uncounted(&thread, watch_resident_set, NULL))
        pthread_detach(thread);
#endif
}

void *spill_map(size_t bytes)
{
    int descriptor = open_nameless_file();
    int failure = descriptor < 0 ? errno : allocate_blocks(descriptor, bytes);
    if (failure)
        cleanup_and_exit("cannot write a temporary file in %s: %s; name another directory with "
                         "--temp-dir, or raise --max-memory",
                         spill_directory(), strerror(failure));
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        cleanup_and_exit("cannot map a temporary file in %s: %s", spill_directory(),
                         errno == ENOMEM ? "out of memory or address space" : strerror(errno));
    close(descriptor);
    LSAN_ADD_ROOT(start, bytes);

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watching);
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        cleanup_and_exit("out of memory");
    pthread_mutex_lock(&mappings_lock);
    *mapping = (struct mapping){start, bytes, mappings};
    mappings = mapping;
    pthread_mutex_unlock(&mappings_lock);
    return start;
}

void spill_unmap(void *start)
{
    pthread_mutex_lock(&mappings_lock);
    struct mapping **link = &mappings;
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    assert(mapping);
    *link = mapping->next;
    LSAN_REMOVE_ROOT(start, mapping->bytes);
    /*
     * Unmap under the lock: once off the list, its pages can no longer be dropped by the watcher.
     */
    munmap(start, mapping->bytes);
    pthread_mutex_unlock(&mappings_lock);
    free(mapping);
}

/* Pieces are cut from larger mappings, in powers of two, and reused at the same size. */
enum { SMALLEST_PIECE = 32, PIECE_SIZES = 15, SHARED_MAPPING_BYTES = 8 * LARGEST_PIECE };
_Static_assert(SMALLEST_PIECE << (PIECE_SIZES - 1) == LARGEST_PIECE, "a list for each size");

static struct {
    pthread_mutex_t lock;
    void *returned[PIECE_SIZES]; /* each starts with a pointer to the next */
    char *uncut;
    size_t uncut_bytes;
} pieces = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t size_class(size_t bytes)
{
    assert(bytes <= LARGEST_PIECE);
    size_t rank = 0;
    while ((size_t)SMALLEST_PIECE << rank < bytes)
        rank++;
    return rank;
}

static void *cut_piece(size_t bytes)
{
    if (pieces.uncut_bytes < bytes) {
        pieces.uncut = spill_map(SHARED_MAPPING_BYTES);
        pieces.uncut_bytes = SHARED_MAPPING_BYTES;
    }
    pieces.uncut += bytes;
    pieces.uncut_bytes -= bytes;
    return pieces.uncut - bytes;
}

void *spill_take_piece(size_t *bytes)
{
    size_t rank = size_class(*bytes);
    *bytes = (size_t)SMALLEST_PIECE << rank;
    pthread_mutex_lock(&pieces.lock);
    void *piece = pieces.returned[rank];
    if (piece)
        pieces.returned[rank] = *(void **)piece;
    else
        piece = cut_piece(*bytes);
    pthread_mutex_unlock(&pieces.lock);
    return piece;
}

void spill_return_piece(void *piece, size_t bytes)
{
    size_t rank = size_class(bytes);
    pthread_mutex_lock(&pieces.lock);
    *(void **)piece = pieces.returned[rank];
    pieces.returned[rank] = piece;
    pthread_mutex_unlock(&pieces.lock);
}

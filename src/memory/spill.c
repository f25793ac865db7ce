/*
 * Each mapping is of a file of its own, whose disk blocks are allocated first: writing to a hole on
 * a full disk would be a SIGBUS. The kernel writes the pages out, and takes them back, when it
 * needs the room.
 */
#define _GNU_SOURCE /* O_TMPFILE */
#include "memory/spill.h"

#include "base/cleanup.h"
#include "base/macros.h"
#include "memory/sanitizers.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *chosen_directory;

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

int spill_open_file(void)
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
    int descriptor = spill_open_file();
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

/* Returns 0, or an errno. */
static int allocate_blocks(int descriptor, size_t bytes)
{
#ifndef __APPLE__
    int failure = posix_fallocate(descriptor, 0, (off_t)bytes);
    if (failure != EINVAL && failure != EOPNOTSUPP)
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

void *spill_map(size_t bytes)
{
    int descriptor = spill_open_file();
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
    return start;
}

void spill_unmap(void *start, size_t bytes)
{
    LSAN_REMOVE_ROOT(start, bytes);
    munmap(start, bytes);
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

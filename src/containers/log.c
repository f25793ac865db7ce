#include "containers/log.h"

#include <assert.h>
#include <stdalign.h>
#include <stdatomic.h>

/* A slab, with the allocator's header, fills one huge page. Logs take pieces of it. */
enum { SLAB_BYTES = (2 << 20) - 64, LEAST_PIECE_ROWS = 8, MOST_PIECE_ROWS = 4096 };

struct slab {
    atomic_size_t users; /* counts its runs, and the store while the slab has room */
    alignas(int64_t) char rows[];
};

static void release_owner(void *owner)
{
    struct slab *slab = owner;
    if (slab && --slab->users == 0)
        mem_free(slab);
}

/* Pieces grow with their log, so that little of the last piece is left unused. */
static struct slab *take_piece(struct log *log, size_t size)
{
    assert(size <= SLAB_BYTES - sizeof(struct slab));
    struct log_store *store = log->store;
    if (!store->slab || SLAB_BYTES - sizeof(struct slab) - store->used < size) {
        release_owner(store->slab);
        *store = (struct log_store){mem_resize(NULL, SLAB_BYTES, 1)};
        atomic_init(&store->slab->users, 1);
    }
    size_t rows = MIN(MAX(log->count / 4, LEAST_PIECE_ROWS), MOST_PIECE_ROWS);
    rows = MIN(rows, (SLAB_BYTES - sizeof(struct slab) - store->used) / size);
    log->next = store->slab->rows + store->used;
    log->limit = log->next + rows * size;
    store->used += rows * size;
    return store->slab;
}

static void close_run(struct log *log)
{
    if (log->next)
        VEC_LAST(log->runs)->end = log->next;
}

void log_start_run(struct log *log, size_t size)
{
    close_run(log);
    struct slab *slab =
        log->next == log->limit ? take_piece(log, size) : VEC_LAST(log->runs)->owner;
    slab->users++;
    VEC_PUSH(log->runs, log->next, .owner = slab);
}

void log_absorb(struct log *to, struct log *from)
{
    assert(to != from);
    close_run(to);
    close_run(from);
    VEC_ABSORB(to->runs, from->runs);
    to->count += from->count;
    to->next = to->limit = NULL;
    *from = (struct log){from->store};
}

void log_visit(struct log *log, size_t size, void (*visit)(void *row, void *context), void *context)
{
    close_run(log);
    VEC_EACH (run, log->runs) {
        for (const char *row = run->next; row < run->end; row += size)
            visit((char *)row, context);
    }
}

struct merge log_read(struct log *log, size_t size)
{
    struct merge merge = {size, release_owner};
    close_run(log);
    VEC_EACH (run, log->runs)
        merge_add_run(&merge, run->next, run->end, run->owner);
    merge_start(&merge);
    VEC_RELEASE(log->runs);
    *log = (struct log){log->store};
    return merge;
}

void log_release(struct log *log)
{
    VEC_EACH (run, log->runs)
        release_owner(run->owner);
    VEC_RELEASE(log->runs);
    *log = (struct log){log->store};
}

void log_store_release(struct log_store *store)
{
    release_owner(store->slab);
    *store = (struct log_store){0};
}

#include "input/read_ahead.h"

#include "memory/mem.h"
#include "threads/parallel.h"

#include <string.h>

enum { CHUNKS = 7 };

struct chunk {
    size_t length;
    enum stream_end ending;
    uint8_t bytes[CHUNK_BYTES];
};

/* A ring: the thread owns the chunks from `filled` on, and the caller those from `taken` on. */
struct read_ahead {
    struct source_file *source;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled, taken;
    bool stopping;
    struct chunk chunks[CHUNKS];
};

static void advance(struct read_ahead *ahead, size_t *count)
{
    pthread_mutex_lock(&ahead->lock);
    ++*count;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

static bool wait_for_room(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled - ahead->taken == CHUNKS && !ahead->stopping)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool go_on = !ahead->stopping;
    pthread_mutex_unlock(&ahead->lock);
    return go_on;
}

static bool is_well_ahead(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    size_t lead = ahead->filled - ahead->taken;
    pthread_mutex_unlock(&ahead->lock);
    return lead > CHUNKS / 2;
}

static void *fill_chunks(void *context)
{
    struct read_ahead *ahead = context;
    for (enum stream_end ending = STREAM_OPEN; ending == STREAM_OPEN && wait_for_room(ahead);) {
        struct chunk *chunk = &ahead->chunks[ahead->filled % CHUNKS];
        chunk->length = source_read(ahead->source, chunk->bytes, CHUNK_BYTES, &ending);
        chunk->ending = ending;
        advance(ahead, &ahead->filled);
        if (is_well_ahead(ahead))
            mem_prefault();
    }
    return NULL;
}

static void discard(struct read_ahead *ahead)
{
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    mem_free(ahead);
}

struct read_ahead *read_ahead_start(struct source_file *source)
{
    struct read_ahead *ahead = mem_resize(NULL, 1, sizeof *ahead);
    memset(ahead, 0, offsetof(struct read_ahead, chunks));
    ahead->source = source;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    if (thread_start(&ahead->thread, fill_chunks, ahead))
        return ahead;
    discard(ahead);
    return NULL;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    thread_join(ahead->thread);
    discard(ahead);
}

size_t read_ahead_take(struct read_ahead *ahead, uint8_t *out, enum stream_end *ending)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->taken)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);
    const struct chunk *chunk = &ahead->chunks[ahead->taken % CHUNKS];
    size_t length = chunk->length;
    memcpy(out, chunk->bytes, length);
    *ending = chunk->ending;
    advance(ahead, &ahead->taken);
    return length;
}

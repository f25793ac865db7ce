#include "containers/vec.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

void vec_reserve(struct vec *vec, size_t extra, size_t size)
{
    if (extra <= vec->capacity - vec->count)
        return;
    vec->capacity = MAX(vec->count + extra, vec->capacity * 2 + 8);
    vec->items = mem_resize(vec->items, vec->capacity, size);
}

void vec_extend(struct vec *vec, size_t count, size_t size)
{
    if (count <= vec->count)
        return;
    size_t extra = count - vec->count;
    vec_reserve(vec, extra, size);
    memset((char *)vec->items + vec->count * size, 0, extra * size);
    vec->count = count;
}

void vec_absorb(struct vec *to, struct vec *from, size_t size)
{
    assert(to != from);
    if (to->count == 0) {
        struct vec empty = *to;
        *to = *from;
        *from = empty;
    } else if (from->count > 0) {
        /*
         * Copy in steps and give back the pages of `from` on the way, so that the items are never
         * held twice.
         */
        enum { STEP_BYTES = 2 << 20 };
        vec_reserve(to, from->count, size);
        for (size_t done = 0, step; done < from->count; done += step, to->count += step) {
            step = MIN(from->count - done, STEP_BYTES / size + 1);
            memcpy((char *)to->items + to->count * size, (char *)from->items + done * size,
                   step * size);
            if (done + step < from->count)
                vec_discard_front(from, done + step, size);
        }
    }
    vec_release(from);
}

/* Applies to the whole pages among the bytes. */
static void advise(char *bytes, size_t length, int advice)
{
    enum { PAGE = 64 << 10 }; /* a multiple of any system's page size */
    size_t before = -(uintptr_t)bytes % PAGE;
    if (length >= before + PAGE)
        madvise(bytes + before, (length - before) / PAGE * PAGE, advice);
}

void vec_discard_front(struct vec *vec, size_t count, size_t size)
{
    assert(count <= vec->capacity);
    advise(vec->items, count * size, MADV_DONTNEED);
}

void vec_discard_room(struct vec *vec, size_t size)
{
    if (vec->items)
        advise((char *)vec->items + vec->count * size, (vec->capacity - vec->count) * size,
               MADV_DONTNEED);
}

void vec_prefault(const struct vec *vec, size_t first, size_t count, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    if (first < vec->capacity)
        advise((char *)vec->items + first * size, MIN(count, vec->capacity - first) * size,
               MADV_POPULATE_WRITE);
#endif
}

void vec_release(struct vec *vec)
{
    mem_free(vec->items);
    *vec = (struct vec){0};
}

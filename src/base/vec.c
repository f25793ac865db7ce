#include "base/vec.h"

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
    if (to->count == 0) {
        struct vec empty = *to;
        *to = *from;
        *from = empty;
    } else if (from->count > 0) {
        vec_reserve(to, from->count, size);
        memcpy((char *)to->items + to->count * size, from->items, from->count * size);
        to->count += from->count;
    }
    vec_release(from);
}

void vec_forget(struct vec *vec, size_t count, size_t size)
{
    enum { PAGE = 64 << 10 }; /* a multiple of any system's */
    size_t before = -(uintptr_t)vec->items % PAGE;
    if (count * size >= before + PAGE)
        madvise((char *)vec->items + before, (count * size - before) / PAGE * PAGE, MADV_DONTNEED);
}

void vec_release(struct vec *vec)
{
    mem_free(vec->items);
    *vec = (struct vec){0};
}

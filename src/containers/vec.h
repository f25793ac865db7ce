/* Growable arrays. A zeroed one is empty. Growing moves the items. */
#pragma once

#include "memory/mem.h"

#include <stddef.h>

/* A vector whose item type is known only by its size. */
struct vec {
    void *items;
    size_t count;
    size_t capacity;
};

#define VEC(type)                                                                                  \
    union {                                                                                        \
        struct vec any;                                                                            \
        struct {                                                                                   \
            type *items;                                                                           \
            size_t count;                                                                          \
            size_t capacity;                                                                       \
        };                                                                                         \
    }

/* Borrowed items. It has a vector's `items` and `count`, so the macros that only read one work. */
#define SLICE(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* Makes room for `extra` more items. */
void vec_reserve(struct vec *vec, size_t extra, size_t size);

/* Adds zeroed items until there are at least `count`. */
void vec_extend(struct vec *vec, size_t count, size_t size);

/* Moves every item of `from` to the end of `to`, and releases `from`. */
void vec_absorb(struct vec *to, struct vec *from, size_t size);

/* Gives back what memory it can of the first `count` items, which must not be read again. */
void vec_discard_front(struct vec *vec, size_t count, size_t size);

/* Gives back the unused room after the items, which wastes half a huge page on average. */
void vec_discard_room(struct vec *vec, size_t size);

/*
 * Takes the page faults for these items now, so that their writer need not. Another thread may be
 * writing them.
 */
void vec_prefault(const struct vec *vec, size_t first, size_t count, size_t size);

void vec_release(struct vec *vec);

/* Adds one uninitialized item. */
static inline void *vec_add(struct vec *vec, size_t size)
{
    if (vec->count == vec->capacity)
        vec_reserve(vec, 1, size);
    return (char *)vec->items + size * vec->count++;
}

#define VEC_ITEM(vec) __typeof__(*(vec).items)
#define VEC_ITEM_SIZE(vec) sizeof(VEC_ITEM(vec))

/*
 * Appends an item, given as a value. It is built in place, after the vector has grown,
 * so it must not be read through a pointer into the vector.
 */
#define VEC_ADD(vec, item)                                                                         \
    do {                                                                                           \
        if (!(vec).items || (vec).count == (vec).capacity)                                         \
            VEC_RESERVE(vec, 1);                                                                   \
        (vec).items[(vec).count] = (item);                                                         \
        (vec).count++;                                                                             \
    } while (0)

/* Appends a struct, given as designated initializers. */
#define VEC_PUSH(vec, ...) VEC_ADD(vec, ((VEC_ITEM(vec)){__VA_ARGS__}))

#define VEC_RESERVE(vec, extra) vec_reserve(&(vec).any, extra, VEC_ITEM_SIZE(vec))
#define VEC_EXTEND(vec, count) vec_extend(&(vec).any, count, VEC_ITEM_SIZE(vec))
#define VEC_ABSORB(to, from) vec_absorb(&(to).any, &(from).any, VEC_ITEM_SIZE(to))
#define VEC_RELEASE(vec) vec_release(&(vec).any)
#define VEC_LAST(vec) (&(vec).items[(vec).count - 1])

/* Points `it` at each item from index `first` on. The loop must not resize the vector. */
#define VEC_EACH_FROM(it, vec, first)                                                              \
    for (VEC_ITEM(vec) *it = (vec).items ? (vec).items + (first) : NULL, *const it##_end =         \
                                                                             it ? (vec).items +    \
                                                                                      (vec).count  \
                                                                                : NULL;            \
         it && it < it##_end; it++)
#define VEC_EACH(it, vec) VEC_EACH_FROM (it, vec, 0)

/* Starts to load these bytes into the cache. They need not exist. */
static inline void prefetch(const void *start, size_t offset, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + offset + at);
}

/* Prefetches a row, which may straddle one more cache line than its size needs. It may be NULL. */
#define PREFETCH_ROW(row) prefetch(row, 0, sizeof *(row) + 56)

/* Prefetches ahead for a loop over rows. The processor's own prefetcher stops at each page. */
#define PREFETCH_PAST(row) prefetch(row, 4096, sizeof *(row))

/* VEC_EACH for a vector that may be far larger than the cache, where it is twice as fast. */
#define VEC_SCAN(it, vec)                                                                          \
    for (VEC_ITEM(vec) *it = (vec).items, *const it##_end = it ? it + (vec).count : NULL;          \
         it && it < it##_end; PREFETCH_PAST(it), it++)

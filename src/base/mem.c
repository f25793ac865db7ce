/*
 * Small blocks come from malloc. Large ones, which are the tables, get mappings of
 * their own where the system allows it: those grow without copying, and can use
 * huge pages. Faulting in small pages one by one costs as much as decoding them.
 */
#define _GNU_SOURCE /* mremap */
#include "base/mem.h"

#include "base/error.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(__SANITIZE_ADDRESS__) || !defined(MREMAP_MAYMOVE) || !defined(MADV_HUGEPAGE)
#define USE_MAPPINGS 0 /* a sanitizer can only check what malloc gives out */
#else
#define USE_MAPPINGS 1
#endif

enum { HUGE_PAGE = 2 << 20, LEAST_MAPPED = HUGE_PAGE / 4 };

/* In front of every block. */
struct header {
    alignas(max_align_t) size_t bytes; /* with the header */
    bool is_mapped;
};

void *mem_require(void *block)
{
    if (block)
        return block;
    fputs("t9: out of memory\n", stderr);
    exit(STATUS_IO);
}

/* Freed mappings, kept because the kernel clears every new page. Each stage frees what the next
 * needs. */
enum { SPARES = 3, LARGEST_SPARE = 4 * HUGE_PAGE };
static _Atomic(struct header *) spares[SPARES];

static void release_mapping(struct header *mapping)
{
    for (size_t i = 0; i < SPARES && mapping && mapping->bytes <= LARGEST_SPARE; i++)
        mapping = atomic_exchange(&spares[i], mapping);
    if (mapping)
        munmap(mapping, mapping->bytes);
}

#if USE_MAPPINGS
static struct header *take_spare(size_t bytes)
{
    for (size_t i = 0; i < SPARES; i++) {
        struct header *spare = atomic_exchange(&spares[i], NULL);
        if (spare && spare->bytes <= 2 * bytes)
            return spare;
        if (spare && (spare = atomic_exchange(&spares[i], spare)))
            release_mapping(spare);
    }
    return NULL;
}

static struct header *resize_mapping(struct header *old, size_t bytes)
{
    bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    struct header *outgrown = old && !old->is_mapped ? old : NULL;
    struct header *mapping = old && old->is_mapped ? old : take_spare(bytes);
    if (mapping && mapping->bytes >= bytes)
        bytes = mapping->bytes;
    else if (mapping)
        mapping = mremap(mapping, mapping->bytes, bytes, MREMAP_MAYMOVE);
    else
        mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, bytes, MADV_HUGEPAGE);
    if (outgrown) {
        memcpy(mapping, outgrown, outgrown->bytes);
        free(outgrown);
    }
    *mapping = (struct header){bytes, true};
    return mapping;
}
#endif

static struct header *resize(struct header *old, size_t bytes)
{
#if USE_MAPPINGS
    if (bytes >= LEAST_MAPPED || (old && old->is_mapped))
        return resize_mapping(old, bytes);
#endif
    struct header *block = realloc(old, bytes);
    if (block)
        *block = (struct header){bytes, false};
    return block;
}

static struct header *header_of(void *block)
{
    return block ? (struct header *)block - 1 : NULL;
}

void *mem_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return mem_require(NULL);
    return (struct header *)mem_require(resize(header_of(block), sizeof(struct header) + bytes)) +
           1;
}

void *mem_zeroed(size_t count, size_t size)
{
    return memset(mem_resize(NULL, count, size), 0, count * size);
}

void mem_free(void *block)
{
    struct header *header = header_of(block);
    if (header && header->is_mapped)
        release_mapping(header);
    else
        free(header);
}

char *mem_copy_text(const char *text, size_t length)
{
    char *copy = mem_resize(NULL, length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *mem_copy_string(const char *string)
{
    return mem_copy_text(string, strlen(string));
}

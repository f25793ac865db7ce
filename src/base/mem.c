/*
 * Small blocks come from malloc. Large ones, which are the tables, get mappings of
 * their own where the system allows it: those grow without copying, and can use
 * huge pages. Faulting in small pages one by one costs as much as decoding them.
 */
#define _GNU_SOURCE /* mremap */
#include "base/mem.h"

#include "base/error.h"

#include <stdalign.h>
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

#if USE_MAPPINGS
static struct header *resize_mapping(struct header *old, size_t bytes)
{
    bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    bool grows_in_place = old && old->is_mapped;
    struct header *mapping = grows_in_place ? mremap(old, old->bytes, bytes, MREMAP_MAYMOVE)
                                            : mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, bytes, MADV_HUGEPAGE);
    if (old && !grows_in_place) {
        memcpy(mapping, old, old->bytes);
        free(old);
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
    void *block = mem_resize(NULL, count, size);
    return header_of(block)->is_mapped ? block : memset(block, 0, count * size);
}

void mem_free(void *block)
{
    struct header *header = header_of(block);
    if (header && header->is_mapped)
        munmap(header, header->bytes);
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

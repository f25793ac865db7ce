/* Numbers distinct byte strings from 1, in order of appearance. A zeroed interner is empty. */
#pragma once

#include "containers/vec.h"

#include <stdint.h>

/* Running out of ids is running out of memory. */
enum { INTERNED_ID_BITS = 29 };

struct interned {
    const void *bytes; /* 8-byte aligned, followed by a NUL, and never moved */
    size_t length;
};

struct interner {
    VEC(struct interned) entries;
    struct intern_slot {
        uint32_t hash, id; /* id 0 marks a free slot */
    } * slots;
    size_t slot_count; /* a power of two */
    VEC(char *) blocks;
    char *free_at;
    size_t free_bytes;
};

uint32_t interner_add(struct interner *interner, const void *bytes, size_t length);

/* Adds every entry of `from`, and writes their ids in order. It is quicker than adding each. */
void interner_add_all(struct interner *interner, const struct interner *from, uint32_t *ids);

/* 0 when the bytes were never added. */
uint32_t interner_find(const struct interner *interner, const void *bytes, size_t length);

static inline struct interned interner_get(const struct interner *interner, uint32_t id)
{
    return interner->entries.items[id - 1];
}

void interner_release(struct interner *interner);

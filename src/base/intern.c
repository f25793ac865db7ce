#include "base/intern.h"

#include <string.h>

enum { BLOCK_BYTES = 64 * 1024, ALIGNMENT = 8 };

/* Strings whose hashes collide take successive keys. Leaves `key` at the match or the free one. */
static uint32_t find(const struct interner *interner, const void *bytes, size_t length,
                     uint64_t *key)
{
    for (*key = hash_bytes(bytes, length);; ++*key) {
        uint32_t id = map_get(&interner->by_hash, *key);
        if (!id)
            return 0;
        struct interned found = interner_get(interner, id);
        if (found.length == length && memcmp(found.bytes, bytes, length) == 0)
            return id;
    }
}

static const void *store(struct interner *interner, const void *bytes, size_t length)
{
    size_t needed = (length + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    if (needed > interner->free_bytes) {
        interner->free_bytes = MAX(needed, BLOCK_BYTES);
        interner->free_at = mem_resize(NULL, interner->free_bytes, 1);
        VEC_ADD(interner->blocks, interner->free_at);
    }
    char *copy = memcpy(interner->free_at, bytes, length);
    copy[length] = '\0';
    interner->free_at += needed;
    interner->free_bytes -= needed;
    return copy;
}

uint32_t interner_add(struct interner *interner, const void *bytes, size_t length)
{
    uint64_t key;
    uint32_t id = find(interner, bytes, length, &key);
    if (!id) {
        VEC_PUSH(interner->entries, store(interner, bytes, length), length);
        id = (uint32_t)interner->entries.count;
        map_put(&interner->by_hash, key, id);
    }
    return id;
}

uint32_t interner_find(const struct interner *interner, const void *bytes, size_t length)
{
    uint64_t key;
    return find(interner, bytes, length, &key);
}

void interner_release(struct interner *interner)
{
    VEC_EACH (block, interner->blocks)
        mem_free(*block);
    VEC_RELEASE(interner->blocks);
    VEC_RELEASE(interner->entries);
    map_release(&interner->by_hash);
    *interner = (struct interner){0};
}

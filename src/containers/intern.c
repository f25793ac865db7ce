#include "containers/intern.h"

#include "base/hash.h"
#include "memory/growth.h"

#include <string.h>

/* A large block, with the allocator's header, fills one huge page. */
enum {
    SMALL_BLOCKS = 32,
    SMALL_BLOCK_BYTES = 16 << 10,
    LARGE_BLOCK_BYTES = (2 << 20) - 64,
    ALIGNMENT = 8
};

/* The slot that holds the bytes, or the free one where they would go. */
static struct intern_slot *probe(const struct interner *interner, const void *bytes, size_t length,
                                 uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct intern_slot *slot = &interner->slots[at];
        if (!slot->id)
            return slot;
        if (slot->hash != hash)
            continue;
        struct interned found = interner_get(interner, slot->id);
        if (found.length == length && memcmp(found.bytes, bytes, length) == 0)
            return slot;
    }
}

static void grow(struct interner *interner)
{
    size_t count = MAX(interner->slot_count * (interner->slot_count < 1 << 16 ? 4 : 2), 64);
    struct intern_slot *slots = mem_zeroed(count, sizeof *slots);
    for (size_t i = 0; i < interner->slot_count; i++) {
        if (!interner->slots[i].id)
            continue;
        size_t at = interner->slots[i].hash & (count - 1);
        while (slots[at].id)
            at = (at + 1) & (count - 1);
        slots[at] = interner->slots[i];
    }
    mem_free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
}

static const void *store(struct interner *interner, const void *bytes, size_t length)
{
    size_t needed = (length + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
    if (needed > interner->free_bytes) {
        interner->free_bytes = MAX(
            needed, interner->blocks.count < SMALL_BLOCKS ? SMALL_BLOCK_BYTES : LARGE_BLOCK_BYTES);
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
    growth_spend_text(length);
    if (interner->entries.count >= interner->slot_count / 3 * 2)
        grow(interner);
    uint32_t hash = (uint32_t)hash_bytes(bytes, length);
    struct intern_slot *slot = probe(interner, bytes, length, hash);
    if (!slot->id) {
        if (interner->entries.count + 1 == (size_t)1 << INTERNED_ID_BITS)
            mem_require(NULL);
        VEC_PUSH(interner->entries, store(interner, bytes, length), length);
        *slot = (struct intern_slot){hash, (uint32_t)interner->entries.count};
    }
    return slot->id;
}

void interner_add_all(struct interner *interner, const struct interner *from, uint32_t *ids)
{
    enum { AHEAD = 12 };
    for (size_t i = 0; i < from->entries.count; i++) {
        const struct interned *entry = &from->entries.items[i];
        if (interner->slot_count > 0 && i + AHEAD < from->entries.count) {
            uint32_t hash = (uint32_t)hash_bytes(entry[AHEAD].bytes, entry[AHEAD].length);
            __builtin_prefetch(&interner->slots[hash & (interner->slot_count - 1)]);
        }
        ids[i] = interner_add(interner, entry->bytes, entry->length);
    }
}

uint32_t interner_find(const struct interner *interner, const void *bytes, size_t length)
{
    return interner->slots ? probe(interner, bytes, length, (uint32_t)hash_bytes(bytes, length))->id
                           : 0;
}

void interner_release(struct interner *interner)
{
    VEC_EACH (block, interner->blocks)
        mem_free(*block);
    VEC_RELEASE(interner->blocks);
    VEC_RELEASE(interner->entries);
    mem_free(interner->slots);
    *interner = (struct interner){0};
}

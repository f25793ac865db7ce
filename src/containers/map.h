/* A hash table from a 64-bit key to a non-zero 32-bit value. A zeroed one is empty. */
#pragma once

#include "base/hash.h"

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    uint32_t value; /* 0 marks a free entry */
};

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity; /* a power of two */
};

/* The entry that holds `key`, or the free one where it would go. The capacity must not be 0. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = hash_mix(key) & mask;
    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

/* 0 when the key is absent. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_probe(map, key)->value : 0;
}

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

void map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);
void map_release(struct map *map);

/* For a map from keys to counts. Adds one to the key's count, and returns the new count. */
static inline uint32_t map_increment(struct map *map, uint64_t key)
{
    uint32_t count = map_get(map, key) + 1;
    map_put(map, key, count);
    return count;
}

/* For a map from keys to 1 + an index in a vector. A new key is given the index `next`. */
static inline size_t map_index(struct map *map, uint64_t key, size_t next)
{
    uint32_t number = map_get(map, key);
    if (number)
        return number - 1;
    map_put(map, key, (uint32_t)next + 1);
    return next;
}

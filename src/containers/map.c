#include "containers/map.h"

#include "memory/mem.h"

#include <assert.h>

enum { SPARSE_BELOW = 1024 };

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 32);
    map->entries = mem_zeroed(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value)
            *map_probe(map, old.entries[i].key) = old.entries[i];
    }
    mem_free(old.entries);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    assert(value);
    /* A small map stays in the cache, so collisions are a search's main cost. Keep it sparse. */
    if (map->count >= map->capacity / (map->capacity < SPARSE_BELOW ? 8 : 2))
        grow(map);
    struct map_entry *entry = map_probe(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

void map_release(struct map *map)
{
    mem_free(map->entries);
    *map = (struct map){0};
}

/* Later entries of the same run move up, so that no search stops short at the hole. */
void map_remove(struct map *map, uint64_t key)
{
    if (!map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t at = (size_t)(map_probe(map, key) - map->entries);
    map->entries[at].value = 0;
    map->count--;
    while (map->entries[at = (at + 1) & mask].value) {
        struct map_entry moved = map->entries[at];
        map->entries[at].value = 0;
        *map_probe(map, moved.key) = moved;
    }
}

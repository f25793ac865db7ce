/*
 * A map for ids that are mostly consecutive, such as those of tasks. Neighbours share a cache
 * line and never collide, where a plain hash table would scatter them.
 */
#pragma once

#include "containers/map.h"
#include "containers/vec.h"

enum { IDS_A_PAGE = 16 };

/* A zeroed one is empty. */
struct id_map {
    struct map_entry *pages; /* an id over IDS_A_PAGE, to 1 + the index of its page in `values` */
    size_t capacity;         /* of those: a power of two */
    VEC(uint32_t) values;
};

/* The entry of a page, or the free one where it would go. Only collisions are hashed. */
static inline struct map_entry *id_map_probe(const struct id_map *map, uint64_t page)
{
    size_t mask = map->capacity - 1, at = page & mask;
    while (map->pages[at].key != page && map->pages[at].value)
        at = (at + (hash_mix(page) | 1)) & mask;
    return &map->pages[at];
}

/* Where an id's value is kept, or NULL if its page is absent. */
static inline uint32_t *id_map_find(const struct id_map *map, int64_t id)
{
    uint32_t number = map->pages ? id_map_probe(map, (uint64_t)id / IDS_A_PAGE)->value : 0;
    return number
               ? &map->values.items[(size_t)(number - 1) * IDS_A_PAGE + (uint64_t)id % IDS_A_PAGE]
               : NULL;
}

/* 0 when the id is absent. */
static inline uint32_t id_map_get(const struct id_map *map, int64_t id)
{
    const uint32_t *value = id_map_find(map, id);
    return value ? *value : 0;
}

/* For id_map_at(). */
uint32_t *id_map_add(struct id_map *map, int64_t id);

/* Where an id's value is kept, which is 0 at first. It is valid until the next call. */
static inline uint32_t *id_map_at(struct id_map *map, int64_t id)
{
    uint32_t *value = id_map_find(map, id);
    return value ? value : id_map_add(map, id);
}

/* Visits the ids whose value is not 0, in order. */
typedef void id_visitor(int64_t id, uint32_t value, void *context);
void id_map_visit(const struct id_map *map, id_visitor *visit, void *context);

void id_map_release(struct id_map *map);

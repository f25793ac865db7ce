/*
 * A map for ids that are mostly consecutive, such as those of tasks. Neighbours share a cache
 * line, where a plain hash table would scatter them, and miss the cache for each new id.
 */
#pragma once

#include "containers/map.h"
#include "containers/vec.h"

enum { IDS_A_PAGE = 16 };

/* A zeroed one is empty. */
struct id_map {
    struct map pages; /* the first id of a page, to 1 + the page's index */
    VEC(uint32_t) values;
};

/* 0 when the id is absent. */
static inline uint32_t id_map_get(const struct id_map *map, int64_t id)
{
    size_t within = (uint64_t)id % IDS_A_PAGE;
    uint32_t page = map_get(&map->pages, (uint64_t)id - within);
    return page ? map->values.items[(size_t)(page - 1) * IDS_A_PAGE + within] : 0;
}

/* For id_map_at(). */
uint32_t id_map_add_page(struct id_map *map, uint64_t first_id);

/* Where an id's value is kept, which is 0 at first. It is valid until the next call. */
static inline uint32_t *id_map_at(struct id_map *map, int64_t id)
{
    size_t within = (uint64_t)id % IDS_A_PAGE;
    uint32_t page = map_get(&map->pages, (uint64_t)id - within);
    if (!page)
        page = id_map_add_page(map, (uint64_t)id - within);
    return &map->values.items[(size_t)(page - 1) * IDS_A_PAGE + within];
}

/* Visits the ids whose value is not 0, in order. */
typedef void id_visitor(int64_t id, uint32_t value, void *context);
void id_map_visit(const struct id_map *map, id_visitor *visit, void *context);

void id_map_release(struct id_map *map);

#include "containers/id_map.h"

#include "containers/sort.h"

static size_t page_count(const struct id_map *map)
{
    return map->values.count / IDS_A_PAGE;
}

static void grow(struct id_map *map)
{
    struct id_map old = *map;
    map->capacity = MAX(old.capacity * 2, 32);
    map->pages = mem_zeroed(map->capacity, sizeof *map->pages);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.pages[i].value)
            *id_map_probe(map, old.pages[i].key) = old.pages[i];
    }
    mem_free(old.pages);
}

uint32_t *id_map_add(struct id_map *map, int64_t id)
{
    if (page_count(map) >= map->capacity / 2)
        grow(map);
    VEC_EXTEND(map->values, map->values.count + IDS_A_PAGE);
    uint64_t page = (uint64_t)id / IDS_A_PAGE;
    *id_map_probe(map, page) = (struct map_entry){page, (uint32_t)page_count(map)};
    return VEC_LAST(map->values) + 1 - IDS_A_PAGE + (uint64_t)id % IDS_A_PAGE;
}

void id_map_visit(const struct id_map *map, id_visitor *visit, void *context)
{
    keyed_vec pages = {0};
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->pages[i].value)
            VEC_PUSH(pages, (int64_t)(map->pages[i].key * IDS_A_PAGE), map->pages[i].value - 1);
    }
    sort_keyed(pages.items, pages.count);
    VEC_EACH (page, pages) {
        const uint32_t *values = &map->values.items[page->value * IDS_A_PAGE];
        for (int64_t i = 0; i < IDS_A_PAGE; i++) {
            if (values[i])
                visit(page->key + i, values[i], context);
        }
    }
    VEC_RELEASE(pages);
}

void id_map_release(struct id_map *map)
{
    mem_free(map->pages);
    VEC_RELEASE(map->values);
    *map = (struct id_map){0};
}

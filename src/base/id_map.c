#include "base/id_map.h"

#include "base/sort.h"

uint32_t id_map_add_page(struct id_map *map, uint64_t first_id)
{
    VEC_EXTEND(map->values, map->values.count + IDS_A_PAGE);
    uint32_t page = (uint32_t)(map->values.count / IDS_A_PAGE);
    map_put(&map->pages, first_id, page);
    return page;
}

uint32_t *id_map_in_order(const struct id_map *map, size_t *count)
{
    struct keyed *pages = mem_resize(NULL, map->pages.count, sizeof *pages);
    for (size_t i = 0; i < map->pages.capacity; i++) {
        struct map_entry entry = map->pages.entries[i];
        if (entry.value)
            pages[entry.value - 1] = (struct keyed){(int64_t)entry.key, entry.value - 1};
    }
    sort_keyed(pages, map->pages.count);
    uint32_t *values = mem_resize(NULL, map->values.count, sizeof *values);
    *count = 0;
    for (size_t i = 0; i < map->values.count; i++) {
        values[*count] =
            map->values.items[pages[i / IDS_A_PAGE].value * IDS_A_PAGE + i % IDS_A_PAGE];
        *count += values[*count] != 0;
    }
    mem_free(pages);
    return values;
}

void id_map_release(struct id_map *map)
{
    map_release(&map->pages);
    VEC_RELEASE(map->values);
}

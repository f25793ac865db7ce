#include "containers/id_map.h"

#include "containers/sort.h"

uint32_t id_map_add_page(struct id_map *map, uint64_t first_id)
{
    VEC_EXTEND(map->values, map->values.count + IDS_A_PAGE);
    uint32_t page = (uint32_t)(map->values.count / IDS_A_PAGE);
    map_put(&map->pages, first_id, page);
    return page;
}

void id_map_visit(const struct id_map *map, id_visitor *visit, void *context)
{
    struct keyed *pages = mem_resize(NULL, map->pages.count, sizeof *pages);
    for (size_t i = 0; i < map->pages.capacity; i++) {
        struct map_entry entry = map->pages.entries[i];
        if (entry.value)
            pages[entry.value - 1] = (struct keyed){(int64_t)entry.key, entry.value - 1};
    }
    sort_keyed(pages, map->pages.count);
    for (size_t i = 0; i < map->values.count; i++) {
        struct keyed page = pages[i / IDS_A_PAGE];
        uint32_t value = map->values.items[page.value * IDS_A_PAGE + i % IDS_A_PAGE];
        if (value)
            visit(page.key + (int64_t)(i % IDS_A_PAGE), value, context);
    }
    mem_free(pages);
}

void id_map_release(struct id_map *map)
{
    map_release(&map->pages);
    VEC_RELEASE(map->values);
}

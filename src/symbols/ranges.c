#include "symbols/ranges.h"

#include "containers/sort.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, const char *name,
                const char *module)
{
    size_t order = ranges->list.count;
    VEC_PUSH(ranges->list, start, end, name, module, order);
}

static int by_start(const void *left, const void *right)
{
    const struct named_range *a = left;
    const struct named_range *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

void ranges_sort(struct ranges *ranges)
{
    if (ranges->list.count > 1)
        qsort(ranges->list.items, ranges->list.count, VEC_ITEM_SIZE(ranges->list), by_start);
    uint64_t furthest_end = 0;
    VEC_EACH (range, ranges->list)
        range->furthest_end = furthest_end = MAX(furthest_end, range->end);
}

static size_t count_starting_by(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0;
    for (size_t high = ranges->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ranges->list.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct named_range *ranges_find(const struct ranges *ranges, uint64_t address)
{
    const struct named_range *found = NULL;
    for (size_t i = count_starting_by(ranges, address); i-- > 0;) {
        const struct named_range *range = &ranges->list.items[i];
        if (range->furthest_end <= address)
            break;
        if (address < range->end && (!found || range->order > found->order))
            found = range;
    }
    return found;
}

void ranges_release(struct ranges *ranges)
{
    VEC_RELEASE(ranges->list);
    buf_release(&ranges->text);
}

void ranges_add_lines(struct ranges *ranges, void (*add_line)(struct ranges *, char *line))
{
    struct buf *text = &ranges->text;
    for (size_t at = 0; at < text->length;) {
        char *line = text->data + at;
        size_t length = strcspn(line, "\r\n");
        line[length] = '\0';
        at += length + 1;
        add_line(ranges, line);
    }
    ranges_sort(ranges);
}

bool ranges_read_lines(struct ranges *ranges, const char *path,
                       void (*add_line)(struct ranges *, char *line), struct error *err)
{
    if (!buf_add_file(&ranges->text, path, err))
        return false;
    ranges_add_lines(ranges, add_line);
    return true;
}

bool take_hex_field(char **at, uint64_t *value)
{
    if (!isxdigit((unsigned char)**at))
        return false;
    *value = strtoull(*at, at, 16);
    size_t blanks = strspn(*at, " \t");
    *at += blanks;
    return blanks > 0;
}

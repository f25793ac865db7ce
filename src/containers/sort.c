#include "containers/sort.h"

#include <stdbool.h>
#include <string.h>

static size_t run_end(const struct keyed *items, size_t at, size_t count)
{
    if (at == count)
        return at;
    for (at++; at < count && items[at - 1].key <= items[at].key;)
        at++;
    return at;
}

static void merge_two(const struct keyed *from, size_t start, size_t middle, size_t end,
                      struct keyed *to)
{
    size_t left = start;
    size_t right = middle;
    while (left < middle && right < end) {
        bool take_right = from[right].key < from[left].key;
        to[start++] = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
    }
    memcpy(to + start, from + left, (middle - left) * sizeof *to);
    memcpy(to + start + (middle - left), from + right, (end - right) * sizeof *to);
}

/* Merges neighbouring runs in pairs. */
static void merge_runs(const struct keyed *from, size_t count, struct keyed *to)
{
    for (size_t start = 0; start < count;) {
        size_t middle = run_end(from, start, count);
        size_t end = run_end(from, middle, count);
        merge_two(from, start, middle, end, to);
        start = end;
    }
}

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Orders by one digit of each key's distance from the least. */
static void distribute(const struct keyed *from, size_t count, struct keyed *to, int64_t least,
                       unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(((uint64_t)from[i].key - (uint64_t)least) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++) {
        size_t at = starts[(((uint64_t)from[i].key - (uint64_t)least) >> shift) % DIGITS]++;
        to[at] = from[i];
        /* The processor cannot prefetch so many streams itself. This nearly halves the time. */
        __builtin_prefetch(&to[MIN(at + 4, count)], 1);
    }
}

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Uses a merge sort of the existing runs or a radix sort, whichever needs fewer passes. */
void sort_keyed(struct keyed *items, size_t count)
{
    if (run_end(items, 0, count) == count)
        return;
    int64_t least = items[0].key, most = least;
    size_t breaks = 0;
    for (size_t i = 1; i < count; i++) {
        least = MIN(least, items[i].key);
        most = MAX(most, items[i].key);
        breaks += items[i].key < items[i - 1].key;
    }
    unsigned digits = (bit_length((uint64_t)most - (uint64_t)least) + DIGIT_BITS - 1) / DIGIT_BITS;
    bool by_digits = count > DIGITS && digits < bit_length(breaks);
    struct keyed *scratch = mem_resize(NULL, count, sizeof *items), *from = items;
    for (unsigned pass = 0; pass < (by_digits ? digits : bit_length(breaks)); pass++) {
        struct keyed *to = from == items ? scratch : items;
        if (by_digits)
            distribute(from, count, to, least, pass * DIGIT_BITS);
        else
            merge_runs(from, count, to);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    mem_free(scratch);
}

static int64_t key_at(const char *keys, size_t row, size_t size)
{
    int64_t key;
    memcpy(&key, keys + row * size, sizeof key);
    return key;
}

size_t count_below(const void *rows, size_t count, size_t size, size_t key_offset, int64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (key_at((const char *)rows + key_offset, middle, size) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void sort_by_copying(struct vec *rows, size_t size, size_t key_offset)
{
    struct keyed *order = mem_resize(NULL, rows->count, sizeof *order);
    for (size_t i = 0; i < rows->count; i++)
        order[i] = (struct keyed){key_at((char *)rows->items + key_offset, i, size), i};
    sort_keyed(order, rows->count);
    struct vec sorted = {0};
    vec_reserve(&sorted, rows->count, size);
    for (size_t i = 0; i < rows->count; i++)
        memcpy(vec_add(&sorted, size), (char *)rows->items + order[i].value * size, size);
    mem_free(order);
    vec_release(rows);
    *rows = sorted;
}

/* A straggler has a smaller key than some row before it. */
static size_t count_stragglers(const struct vec *rows, size_t size, size_t key_offset)
{
    size_t count = 0;
    int64_t largest = INT64_MIN;
    for (size_t i = 0; i < rows->count; i++) {
        int64_t key = key_at((const char *)rows->items + key_offset, i, size);
        count += key < largest;
        largest = MAX(largest, key);
    }
    return count;
}

static struct vec take_stragglers(struct vec *rows, size_t size, size_t key_offset)
{
    struct vec stragglers = {0};
    char *items = rows->items;
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        bool is_late = kept > 0 && key_at(items + key_offset, i, size) <
                                       key_at(items + key_offset, kept - 1, size);
        memmove(is_late ? vec_add(&stragglers, size) : items + kept++ * size, items + i * size,
                size);
    }
    rows->count = kept;
    return stragglers;
}

/* Sorts only the stragglers, and merges them back from the end, so the rest need no copy. */
static void sort_stragglers(struct vec *rows, size_t size, size_t key_offset)
{
    struct vec stragglers = take_stragglers(rows, size, key_offset);
    sort_by_copying(&stragglers, size, key_offset);
    char *items = rows->items;
    size_t unmoved = rows->count;
    for (size_t left = stragglers.count; left > 0; left--) {
        const char *straggler = (const char *)stragglers.items + (left - 1) * size;
        size_t place = count_below(items, unmoved, size, key_offset,
                                   key_at(straggler + key_offset, 0, size) + 1);
        memmove(items + (place + left) * size, items + place * size, (unmoved - place) * size);
        memcpy(items + (place + left - 1) * size, straggler, size);
        unmoved = place;
    }
    rows->count += stragglers.count;
    vec_release(&stragglers);
}

void sort_rows(struct vec *rows, size_t size, size_t key_offset)
{
    size_t stragglers = count_stragglers(rows, size, key_offset);
    if (stragglers > rows->count / 8)
        sort_by_copying(rows, size, key_offset);
    else if (stragglers > 0)
        sort_stragglers(rows, size, key_offset);
}

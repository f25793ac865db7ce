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
    for (size_t i = 0; i < count; i++)
        to[starts[(((uint64_t)from[i].key - (uint64_t)least) >> shift) % DIGITS]++] = from[i];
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

static size_t count_runs(const struct vec *rows, size_t size, size_t key_offset)
{
    size_t runs = 1;
    for (size_t i = 1; i < rows->count; i++)
        runs += key_at((char *)rows->items + key_offset, i, size) <
                key_at((char *)rows->items + key_offset, i - 1, size);
    return runs;
}

void sort_rows(struct vec *rows, size_t size, size_t key_offset)
{
    if (count_runs(rows, size, key_offset) == 1)
        return;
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

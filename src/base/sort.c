#include "base/sort.h"

#include "base/hash.h"
#include "base/merge.h"

#include <math.h>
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

/* Merges neighbouring runs in pairs, and returns how many runs are left. */
static size_t merge_runs(const struct keyed *from, size_t count, struct keyed *to)
{
    size_t runs = 0;
    for (size_t start = 0; start < count; runs++) {
        size_t middle = run_end(from, start, count);
        size_t end = run_end(from, middle, count);
        merge_two(from, start, middle, end, to);
        start = end;
    }
    return runs;
}

void sort_keyed(struct keyed *items, size_t count)
{
    if (run_end(items, 0, count) == count)
        return;
    struct keyed *scratch = mem_resize(NULL, count, sizeof *items);
    for (;;) {
        if (merge_runs(items, count, scratch) == 1) {
            memcpy(items, scratch, count * sizeof *items);
            break;
        }
        if (merge_runs(scratch, count, items) == 1)
            break;
    }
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

void sort_rows(struct vec *rows, size_t size, size_t key_offset)
{
    struct merge runs;
    merge_init(&runs, rows->items, rows->count, size, key_offset);
    if (runs.waiting.count > 1) {
        struct vec sorted = {0};
        vec_reserve(&sorted, rows->count, size);
        for (const void *row; (row = merge_next(&runs));)
            memcpy(vec_add(&sorted, size), row, size);
        vec_release(rows);
        *rows = sorted;
    }
    merge_release(&runs);
}

size_t quantile_rank(double q, size_t count)
{
    /* 0.07 * 100 is 7.000000000000001 in binary, and must not round up to 8. */
    double position = ceil(q * (double)count * (1 - 1e-14));
    return position < 1 ? 0 : MIN((size_t)position, count) - 1;
}

/* Moves the values under `limit` to the front, without a branch to mispredict, and counts them. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
    size_t smaller = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[smaller];
        values[smaller] = value;
        smaller += value < limit;
    }
    return smaller;
}

void select_rank(int64_t *values, size_t count, size_t rank)
{
    while (count > 1) {
        int64_t pivot = values[hash_mix(count + rank) % count];
        size_t done = partition(values, count, pivot);
        if (rank < done) {
            count = done;
            continue;
        }
        if (done == 0) {
            /* The pivot is the least value. Set all its copies aside. */
            done = pivot == INT64_MAX ? count : partition(values, count, pivot + 1);
            if (rank < done)
                return;
        }
        values += done;
        count -= done;
        rank -= done;
    }
}

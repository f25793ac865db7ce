#include "base/merge.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static int64_t key_of(const struct merge *merge, const char *row)
{
    int64_t key;
    memcpy(&key, row + merge->key_offset, sizeof key);
    return key;
}

static bool comes_before(const struct merge_run *a, const struct merge_run *b)
{
    return a->key < b->key || (a->key == b->key && a->next < b->next);
}

static int by_first_row(const void *a, const void *b)
{
    return comes_before(b, a) - comes_before(a, b);
}

void merge_init(struct merge *merge, const void *rows, size_t count, size_t size, size_t key_offset)
{
    *merge = (struct merge){.size = size, .key_offset = key_offset};
    int64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        const char *row = (const char *)rows + i * size;
        int64_t key = key_of(merge, row);
        if (i == 0 || key < previous)
            VEC_PUSH(merge->waiting, key, row);
        VEC_LAST(merge->waiting)->end = row + size;
        previous = key;
    }
    if (merge->waiting.count > 1)
        qsort(merge->waiting.items, merge->waiting.count, sizeof(struct merge_run), by_first_row);
}

static void begin_run(struct merge *merge, struct merge_run run)
{
    VEC_ADD(merge->heap, run);
    struct merge_run *heap = merge->heap.items;
    size_t at = merge->heap.count - 1;
    for (; at > 0 && comes_before(&run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
}

static void sift_down(struct merge *merge)
{
    struct merge_run *heap = merge->heap.items;
    for (size_t at = 0, child; (child = 2 * at + 1) < merge->heap.count; at = child) {
        child += child + 1 < merge->heap.count && comes_before(&heap[child + 1], &heap[child]);
        if (!comes_before(&heap[child], &heap[at]))
            break;
        struct merge_run parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

const void *merge_next(struct merge *merge)
{
    if (merge->next_waiting < merge->waiting.count) {
        const struct merge_run *waiting = &merge->waiting.items[merge->next_waiting];
        if (merge->heap.count == 0 || comes_before(waiting, merge->heap.items))
            begin_run(merge, merge->waiting.items[merge->next_waiting++]);
    }
    if (merge->heap.count == 0)
        return NULL;
    struct merge_run *first = merge->heap.items;
    const char *row = first->next;
    first->next += merge->size;
    if (first->next < first->end)
        first->key = key_of(merge, first->next);
    else
        *first = merge->heap.items[--merge->heap.count];
    sift_down(merge);
    return row;
}

void merge_release(struct merge *merge)
{
    VEC_RELEASE(merge->waiting);
    VEC_RELEASE(merge->heap);
}

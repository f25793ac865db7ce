#include "sql/maxima.h"

#include "memory/mem.h"

static size_t blocks_of(size_t count)
{
    return (count + MAXIMA_BLOCK - 1) / MAXIMA_BLOCK;
}

int64_t *maxima_start(struct maxima *maxima, size_t count)
{
    *maxima = (struct maxima){{mem_resize(NULL, blocks_of(count), sizeof(int64_t))}, 1, count};
    return maxima->levels[0];
}

void maxima_finish(struct maxima *maxima)
{
    for (size_t count = blocks_of(maxima->count); count > 1; count = blocks_of(count)) {
        const int64_t *below = maxima->levels[maxima->level_count - 1];
        int64_t *level = mem_resize(NULL, blocks_of(count), sizeof *level);
        for (size_t i = 0; i < count; i++)
            level[i / MAXIMA_BLOCK] =
                i % MAXIMA_BLOCK ? MAX(level[i / MAXIMA_BLOCK], below[i]) : below[i];
        maxima->levels[maxima->level_count++] = level;
    }
}

void maxima_release(struct maxima *maxima)
{
    for (size_t i = 0; i < maxima->level_count; i++)
        mem_free(maxima->levels[i]);
}

/* Goes up a level after the last block of a group, and down into a block that reaches `least`. */
size_t maxima_skip(const struct maxima *maxima, size_t at, int64_t least)
{
    uint64_t position = at;
    for (size_t level = 0; position < maxima->count;) {
        size_t shift = MAXIMA_BLOCK_BITS * (level + 1);
        uint64_t block = position >> shift;
        if (maxima->levels[level][block] < least) {
            position = (block + 1) << shift;
            level += (block + 1) % MAXIMA_BLOCK == 0 && level + 1 < maxima->level_count;
        } else if (level-- == 0) {
            return (size_t)position;
        }
    }
    return maxima->count;
}

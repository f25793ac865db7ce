#include "readers/dial9/pools.h"

#include <string.h>

void pool_put(struct pool *pool, uint32_t id, uint32_t value)
{
    if (id > 2 * ++pool->definitions + 16) {
        map_put(&pool->high, id, value);
        return;
    }
    VEC_EXTEND(pool->low, (size_t)id + 1);
    pool->low.items[id] = value;
}

static void pool_release(struct pool *pool)
{
    VEC_RELEASE(pool->low);
    map_release(&pool->high);
    pool->definitions = 0;
}

uint32_t pools_add_string(struct pools *pools, struct bytes text)
{
    VEC_PUSH(pools->strings, pools->texts.length, text.length);
    buf_add(&pools->texts, text.data, text.length);
    return (uint32_t)pools->strings.count;
}

static const char *text_of(const struct pools *pools, const struct pooled_string *string)
{
    return buf_string(&pools->texts) + string->start;
}

bool pools_string_equals(const struct pools *pools, uint32_t number, struct bytes text)
{
    const struct pooled_string *string = &pools->strings.items[number - 1];
    return string->length == text.length &&
           memcmp(text_of(pools, string), text.data, text.length) == 0;
}

str_id pools_intern(struct pools *pools, struct pooled_string *string)
{
    string->id =
        strings_add_text(pools->recording->strings, text_of(pools, string), string->length);
    return string->id;
}

void pools_clear(struct pools *pools)
{
    pool_release(&pools->string_numbers);
    pool_release(&pools->stacks);
    VEC_RELEASE(pools->strings);
    buf_release(&pools->texts);
}

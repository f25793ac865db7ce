#include "readers/dial9/pools.h"

#include <string.h>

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
    id_map_release(&pools->string_numbers);
    id_map_release(&pools->stacks);
    VEC_RELEASE(pools->strings);
    buf_release(&pools->texts);
}

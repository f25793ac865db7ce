/* A batch's strings and stacks, which its events refer to by id. */
#pragma once

#include "containers/buf.h"
#include "containers/cursor.h"
#include "model/capture.h"

/* From ids to values other than 0. Recorders count their ids from 0, but need not. */
struct pool {
    VEC(uint32_t) low;
    struct map high;
    size_t definitions;
};

static inline uint32_t pool_get(const struct pool *pool, uint32_t id)
{
    return id < pool->low.count && pool->low.items[id] ? pool->low.items[id]
                                                       : map_get(&pool->high, id);
}

void pool_put(struct pool *pool, uint32_t id, uint32_t value);

/* Most pooled strings are the values of spans' fields, so one is interned only if it is read. */
struct pooled_string {
    size_t start, length; /* in `texts` */
    str_id id;
};

/* Set `recording`, and zero the rest. */
struct pools {
    struct recording *recording;
    struct pool string_numbers; /* pool id to 1 + an index in `strings` */
    VEC(struct pooled_string) strings;
    struct buf texts;
    struct pool stacks; /* pool id to chain id */
    size_t misses;      /* references to ids that were not there */
};

/* A pooled value's number is what its pool gives. Equal entries need not have one number. */
uint32_t pools_add_string(struct pools *pools, struct bytes text);
bool pools_string_equals(const struct pools *pools, uint32_t number, struct bytes text);

/* For pools_string(). */
str_id pools_intern(struct pools *pools, struct pooled_string *string);

static inline str_id pools_string(struct pools *pools, uint32_t number)
{
    struct pooled_string *string = number ? &pools->strings.items[number - 1] : NULL;
    return !string ? 0 : string->id ? string->id : pools_intern(pools, string);
}

/* Forgets every entry. */
void pools_clear(struct pools *pools);

/* A batch's strings and stacks, which its events refer to by id. */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"
#include "base/id_map.h"
#include "model/capture.h"

/* Most pooled strings are the values of spans' fields, so one is interned only if it is read. */
struct pooled_string {
    size_t start, length; /* in `texts` */
    str_id id;
};

/* Set `recording`, and zero the rest. */
struct pools {
    struct recording *recording;
    struct id_map string_numbers; /* pool id to 1 + an index in `strings` */
    VEC(struct pooled_string) strings;
    struct buf texts;
    struct id_map stacks; /* pool id to chain id */
    size_t misses;        /* references to ids that were not there */
};

/* A pooled value's number is what its id_map gives. Equal entries need not have one number. */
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

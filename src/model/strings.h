/* Interned text. Every string in the model is valid UTF-8 without NULs, and is held once. */
#pragma once

#include "containers/intern.h"

/* 0 is NULL. Ids depend on the order of reading, so no result may be ordered by them. */
typedef uint32_t str_id;

struct strings {
    struct interner interner;
};

str_id strings_add_text(struct strings *strings, const char *text, size_t length);

/* NULL gives 0. */
str_id strings_add(struct strings *strings, const char *string);

/* 0 when the text is not among the strings. */
str_id strings_find(const struct strings *strings, const char *text, size_t length);

/* NULL for id 0. The text lives as long as `strings`. */
static inline const char *strings_get(const struct strings *strings, str_id id)
{
    return id ? interner_get(&strings->interner, id).bytes : NULL;
}

static inline size_t strings_length(const struct strings *strings, str_id id)
{
    return id ? interner_get(&strings->interner, id).length : 0;
}

void strings_release(struct strings *strings);

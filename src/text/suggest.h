/* Finds the valid name nearest to a misspelt one. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Start with {.typed = name}, then offer each valid name. */
struct suggestion {
    const char *typed;
    char best[128];
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *name);

/* Sets the usage error "unknown WHAT 'typed'; did you mean 'best'?", and returns false. */
bool suggestion_fail(const struct suggestion *suggestion, const char *what, struct error *err);

/* Finds `name` in a NULL-terminated list, or fails in that way. */
bool name_lookup(const char *const *names, const char *name, const char *what, size_t *index,
                 struct error *err);

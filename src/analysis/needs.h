/* Whether the data that a query needs was recorded, and if not, what to do about it. */
#pragma once

#include "sql/query.h"
#include "text/yaml.h"

/* Loads, into a zeroed grid, the features that some process has, or with `of_all` that all have. */
bool features_load(sqlite3 *db, bool of_all, struct grid *features, struct error *err);

struct verdict {
    char *unmeasured; /* the reason, which the caller frees; NULL when the needs are met */
    bool applies;     /* false when no input's recorder could meet them */
};

/* The needs are met if the features include all of `all`, and one of `any` unless it is empty. */
struct verdict needs_check(const struct grid *features, const struct yaml *all,
                           const struct yaml *any);

/* pprof's profile.proto, gzipped. */
#pragma once

#include "tree/filter.h"

/* The query must be resolved. The comment may be NULL. */
void pprof_add(struct buf *out, const struct model *model, const struct path_query *query,
               struct path_filter *filter, const char *comment);

/* perf follows the children that start while it records, but must be told of those that exist. */
#pragma once

#include "containers/buf.h"
#include "containers/vec.h"

typedef VEC(int64_t) pids;

/* Adds "1,2,3": the roots and their living descendants, but not t9. Fails if a root is gone. */
bool processes_add_families(struct buf *out, const pids *roots, struct error *err);

/* The latest of the roots and their descendants that holds the socket, or 0 if none does. */
int64_t processes_find_holder(const pids *roots, int64_t inode);

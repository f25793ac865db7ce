/* Asks /proc about processes. perf follows those that start while it records, but not older ones.
 */
#pragma once

#include "containers/buf.h"
#include "containers/vec.h"

typedef VEC(int64_t) pids;

/* Adds the roots and their living descendants, but not t9. Fails if a root is gone. */
bool processes_add_families(pids *out, const pids *roots, struct error *err);

void processes_add_threads(pids *out, const pids *processes);

/* Drops the threads that have ended. */
void processes_keep_living(pids *threads);

/* The last of the roots and their descendants that holds the socket, or 0 if none does. */
int64_t processes_find_holder(const pids *roots, int64_t inode);

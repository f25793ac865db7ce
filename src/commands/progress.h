/* A line on standard error while the work takes long, if that is a terminal. One at a time. */
#pragma once

#include "load/load.h"

/*
 * Shows `reading`, which may be NULL, and `activity` once that is done. Both are borrowed. Print
 * nothing until the end, which erases the line.
 */
void progress_begin(const struct load_progress *reading, const char *activity);
void progress_end(void);

/* The line for reading, in at most `width` columns. A total of 0 is unknown. */
void progress_describe(struct buf *out, int64_t done_bytes, int64_t total_bytes, int64_t elapsed_ns,
                       size_t width);

/* On a clock that is never set back. */
int64_t now_ns(void);

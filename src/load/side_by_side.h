/* Reads a recorder's segments on several threads, each a part of the files. */
#pragma once

#include "load/discover.h"
#include "model/capture.h"

/*
 * Sets `is_read` for each file that it read. It leaves all else, and whatever would be an error,
 * to the walk that follows.
 */
void read_side_by_side(found_files *files, struct recording *recording,
                       _Atomic int64_t *done_bytes);

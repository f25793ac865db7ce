/* perf names functions, but not the libraries that were linked into a program. */
#pragma once

#include "model/capture.h"

/* Flags the frames of such libraries, for each program that is on this machine. */
void mark_linked_libraries(struct capture *const *captures, size_t count,
                           const struct read_options *options);

/* Reading only some of the files: --sample. */
#pragma once

#include "load/discover.h"

/*
 * Drops all but `wanted` evenly spaced traces, in the order of their numbered names. What is no
 * trace, or cannot be looked at first, stays and is not counted. Returns how many it dropped.
 */
size_t sample_files(found_files *files, size_t wanted);

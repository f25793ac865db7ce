/* The text that `perf script` prints, and raw recordings, on which it is run. */
#pragma once

#include "readers/reader.h"

extern const struct reader perf_reader;

/* The text that `perf script` prints. */
#pragma once

#include "readers/reader.h"

extern const struct reader perf_reader;

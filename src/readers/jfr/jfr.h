/* Java Flight Recorder files, of JDK 11 and later and of async-profiler. */
#pragma once

#include "readers/reader.h"

extern const struct reader jfr_reader;

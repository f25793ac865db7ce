/* The JSON that calltrace-rs writes: a tree of calls for each thread, and perhaps a crash. */
#pragma once

#include "readers/reader.h"

extern const struct reader calltrace_reader;

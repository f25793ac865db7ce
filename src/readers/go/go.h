/* Go execution traces, from Go 1.22 on. */
#pragma once

#include "readers/reader.h"

extern const struct reader go_reader;

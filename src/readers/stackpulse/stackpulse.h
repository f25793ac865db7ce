/* The spools that the stackpulse crate writes: CPU samples of one or more processes. */
#pragma once

#include "readers/reader.h"

extern const struct reader stackpulse_reader;

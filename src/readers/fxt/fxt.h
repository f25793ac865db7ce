/* The Fuchsia trace format, as magic-trace writes it. */
#pragma once

#include "readers/reader.h"

extern const struct reader fxt_reader;

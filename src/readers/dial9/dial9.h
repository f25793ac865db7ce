/* Traces of dial9, the Tokio recorder, versions 0.2 to 0.5. */
#pragma once

#include "readers/reader.h"

extern const struct reader dial9_reader;

/* For a path with a directory. */
bool dial9_names_sealed_segment(const char *path);

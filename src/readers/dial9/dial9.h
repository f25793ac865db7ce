/* Traces of dial9, the Tokio recorder, versions 0.2 to 0.5. */
#pragma once

#include "readers/reader.h"

extern const struct reader dial9_reader;

/*
 * Whether the path, which must include a directory, names a segment that the recorder has closed.
 */
bool dial9_names_sealed_segment(const char *path);

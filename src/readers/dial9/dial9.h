/*
 * Traces of dial9, the Tokio recorder, versions 0.2 to 0.5.
 *
 * Nothing is paired across damage. Whose events were lost is not known, so every worker gets a gap
 * there. Wakes and span events that were lost from other threads may lie outside those gaps, and a
 * span whose first enter was lost starts at the next. The recorder looks up return addresses as
 * they are, so a caller's line can be that of the next statement.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader dial9_reader;

/*
 * Whether the path, which must include a directory, names a segment that the recorder has closed.
 */
bool dial9_names_sealed_segment(const char *path);

/* What the path alone says. Its ORIGIN_OF_PATH is SERVICE/INSTANCE. */
struct segment_name segment_name_from_path(struct strings *strings, const char *path);

/* With its directory resolved, so that every way to write a path gives one. The caller frees it. */
char *absolute_path(const char *path);

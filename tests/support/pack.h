/* Writes archives and compressed files. */
#pragma once

#include "support/test.h"

/*
 * The name's ending picks the format. Any that is no archive's, such as ".zstd", compresses the one
 * file. `paths` ends with NULL. Returns the name.
 */
const char *pack(const char *name, const char *const *paths);

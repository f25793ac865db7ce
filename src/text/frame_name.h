#pragma once

#include "containers/buf.h"

#include <stdint.h>

/* The symbol, or failing that `module+0xoffset`. Each part may be NULL. */
void name_frame(struct buf *out, const char *symbol, const char *module, const uint64_t *address);

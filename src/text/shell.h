/* Commands that are ready to paste. */
#pragma once

#include "containers/buf.h"

/* Appends a path or a value, masked and quoted, after a space if one is due. */
void shell_add_word(struct buf *out, const char *argument);

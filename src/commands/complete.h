/* `t9 --complete WORD...`, which the shells' scripts in assets/ call at each press of Tab. */
#pragma once

#include "containers/buf.h"

/* The shells that have a script. Ends with NULL. */
extern const char *const shell_names[];

/*
 * `typed` is what follows "t9", up to the cursor, and ends with NULL. Its last word is the one to
 * complete, and may be empty. The answer's first line is
 *
 *     KIND <tab> KEPT
 *
 * KEPT is the start of that word that is settled, such as "--report=json=". KIND is what may follow
 * it: "files" or "directories", which the shell lists, or "words". Then each further line is
 *
 *     WORD <tab> DESCRIPTION
 */
void complete(struct buf *out, char **typed);

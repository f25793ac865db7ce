/*
 * perf keeps a process's maps past an exec, and its unwinder takes the lowest map of a file for the
 * file's base. So a program that a shell starts has every stack cut in libc, if the shell's libc
 * happened to lie lower than its own. The first map after an exec is the new stack. Stretching that
 * down to address 0 makes perf drop the old maps.
 *
 * This needs the raw recording unpacked, at 8 KiB an event. Where the temporary space is short, t9
 * warns and does without.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/*
 * Edits a perf.data that this machine wrote, unless its only execs are `own_execs`, which need no
 * help. A compressed file is unpacked first. If there is no room for that, it returns false and
 * leaves the file as it was.
 */
bool execs_drop_old_maps(FILE *raw, size_t own_execs);

/*
 * Holds the resident set of the whole process to a limit, by dropping spilled pages. Where that is
 * not enough, it ends the program with a message. It does nothing outside Linux.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Call it while no other thread runs, and again in a forked child. A limit that is not strict
 * leaves out the files that libraries map, which the system can take back, and may be passed by a
 * quarter.
 */
void resident_set_limit(size_t bytes, bool is_strict);

/* Each other thread that works must call the first as it starts, and the second as it ends. */
void resident_watch_thread(void);
void resident_forget_thread(void);

/* The resident set now, or 0 where that is not known. */
size_t resident_bytes(void);

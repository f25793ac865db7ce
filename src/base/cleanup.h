/* What must not outlast the program, however it ends: an unfinished file, and a progress line. */
#pragma once

#include "base/error.h"

/* Has the signals that end a program clean up first. */
void cleanup_install(void);

/* Like mkstemp(). The file is removed at an early end, until the call below. One at a time. */
int cleanup_create_file(char *path_template);
void cleanup_forget_file(void);

/* Replaces the last line of the terminal. Call it from a thread that blocks signals. */
void cleanup_show_line(const char *line);
void cleanup_erase_line(void);

/* For running out of memory or of temporary space, on any thread. It allocates nothing. */
_Noreturn void cleanup_and_exit(const char *format, ...) PRINTF_LIKE(1, 2);

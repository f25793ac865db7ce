/* Removes an unfinished file and erases the status line when the program ends early. */
#pragma once

#include "base/error.h"

/* Has the signals that end a program clean up first. */
void cleanup_install(void);

/*
 * Like mkstemp(), but the file is removed if the program ends before cleanup_forget_file(). There
 * can be only one such file at a time.
 */
int cleanup_create_file(char *path_template);
void cleanup_forget_file(void);

/* For running out of memory or of temporary space, on any thread. It allocates nothing. */
_Noreturn void cleanup_and_exit(const char *format, ...) PRINTF_LIKE(1, 2);

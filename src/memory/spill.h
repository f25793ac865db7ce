/*
 * Memory that is backed by temporary files, so that the system can take it back whenever it needs
 * to. The files have no names and hold no descriptors. This is a layer under mem.h.
 */
#pragma once

#include <stddef.h>

/* The string is borrowed. */
void spill_set_directory(const char *directory);

/* The directory that was set, or else $TMPDIR, /var/tmp or /tmp. */
const char *spill_directory(void);

/* A descriptor of a new file there that has no name, or -1 with errno set. */
int spill_open_file(void);

/* 0 if a file can be made there, or else an errno. */
int spill_try_directory(void);

/* Maps zeroed bytes. If there is no room for them, it ends the program with a message. */
void *spill_map(size_t bytes);
void spill_unmap(void *start, size_t bytes);

/* For blocks too small to be worth a file each. They are not zeroed. */
enum { LARGEST_PIECE = 512 << 10 };
void *spill_take_piece(size_t *bytes); /* rounds the size up */
void spill_return_piece(void *piece, size_t bytes);

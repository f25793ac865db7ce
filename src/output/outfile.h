/*
 * Output that appears whole or not at all. It is written under a temporary name
 * beside its destination, and removed if the program exits or is interrupted
 * first. One may be open at a time.
 */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct outfile {
    FILE *stream;
    const char *name;  /* for messages */
    char *destination; /* with symbolic links followed */
    char *temporary;   /* NULL for a stream, which is written directly */
};

/* A NULL path or "-" is standard output. */
bool outfile_is_stdout(const char *path);

/* Whether it is a pipe, a device, or a descriptor that is open already, such as /dev/stderr. */
bool outfile_is_stream(const char *path);

bool outfile_open(struct outfile *file, const char *path, struct error *err);

/* Puts the file in place. Without `replace`, fails if one is there already. */
bool outfile_commit(struct outfile *file, bool replace, struct error *err);

/* Discards whatever was not committed. */
void outfile_release(struct outfile *file);

/* All three steps, for contents that are in memory. */
bool outfile_write(const char *path, const char *data, size_t length, struct error *err);

/* Files that embed.sh compiles into the binary. The Makefile lists them, as EMBEDDED. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *path; /* such as "schemas/tables.sql" */
    const char *text;
    size_t length;
};

/* Ends with a NULL path. */
extern const struct embedded_file embedded_files[];

/* The file must exist. */
const struct embedded_file *embedded_file(const char *path);

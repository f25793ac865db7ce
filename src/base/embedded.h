/* The files of analyzers/, schemas/ and src/page/assets/, compiled into the binary by embed.sh. */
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

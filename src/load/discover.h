/* Turns the INPUT arguments into a list of files. */
#pragma once

#include "base/error.h"
#include "containers/vec.h"

#include <stdint.h>

struct found_file {
    char *path;
    int64_t bytes;   /* 0 unless it is a regular file */
    bool named;      /* by an argument, rather than found in a directory */
    bool is_special; /* a pipe, socket or device in a directory: opening it might never return */
};

typedef VEC(struct found_file) found_files;

/* Searches directories recursively. The list is in path order and holds no file twice. */
bool discover_files(const char *const *arguments, size_t count, found_files *files,
                    struct error *err);

void found_files_release(found_files *files);

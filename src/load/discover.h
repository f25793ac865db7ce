/* Turns the INPUT arguments into a list of files. */
#pragma once

#include "base/error.h"
#include "containers/vec.h"

#include <stdint.h>

struct found_file {
    char *path;
    int64_t bytes;   /* 0 unless it is a regular file, or a listed member */
    bool named;      /* by an argument, rather than found in a directory */
    bool is_special; /* a pipe, socket or device in a directory: opening it might never return */
    bool is_read;    /* already, by read_side_by_side() */

    /* A member's path is its archive's, a slash, and its name. */
    size_t archive_length; /* of the part that is a real file. 0 unless it is a member */
    bool is_trace_member;  /* these three are set by list_members() */
    bool is_lost;          /* `cause` is a problem, whatever the file's name */
    char *cause;           /* why it cannot be opened, or NULL */
};

typedef VEC(struct found_file) found_files;

/* Searches directories recursively. The list is in path order and holds no file twice. */
bool discover_files(const char *const *arguments, size_t count, found_files *files,
                    struct error *err);

int found_file_compare(const void *a, const void *b);
void found_files_sort(found_files *files);
void found_files_release(found_files *files);

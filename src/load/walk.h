/*
 * Opens found files one after another. An archive stands for its members, as a directory does.
 *
 * A damaged archive keeps its whole members. Of two members with one name, the first is read. A zip
 * from a pipe is held whole, since its index is at its end. --sample and perf maps need a second
 * pass, so they do not reach into an archive on standard input.
 */
#pragma once

#include "input/stream.h"
#include "load/discover.h"

enum miss {
    MISS_SPECIAL,  /* no regular file */
    MISS_UNOPENED, /* whether that matters depends on its name */
    MISS_LOSS,     /* it matters, whatever the name */
};

/* A member's `file` lasts only for the call. Returning false ends the walk. */
struct visitor {
    bool (*read)(void *context, const struct found_file *file, struct stream *stream,
                 struct error *err);
    bool (*miss)(void *context, const struct found_file *file, enum miss miss, const char *cause,
                 struct error *err);
    void *context;
    _Atomic int64_t *done_bytes; /* may be NULL */
};

/* For a visitor that needs every file. */
bool fail_on_miss(void *context, const struct found_file *file, enum miss kind, const char *cause,
                  struct error *err);

/*
 * The files are in path order, but members come in their archive's. Errors get the file's name.
 * A file that inflates past the limit is an error too.
 */
bool walk_files(const struct found_file *files, size_t count, const struct visitor *visitor,
                struct error *err);

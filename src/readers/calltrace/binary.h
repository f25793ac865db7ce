/*
 * The traced program's executable and libraries, and where in memory they were: it says neither.
 *
 * The place is worked out from the named functions or, without any, by taking the main thread's
 * outermost call for main(). So a shared library needs a named function. A binary that has a
 * function elsewhere is not used, but a rebuild that moves none goes unnoticed.
 */
#pragma once

#include "readers/calltrace/session.h"
#include "symbols/elf.h"

struct binary {
    struct elf_file *file;
    uint64_t bias; /* recorded addresses less the file's own */
    str_id path;
};

typedef VEC(struct binary) binary_list;

/* Those that fit the recording. One that does not becomes a problem of the capture. */
binary_list binaries_open(const struct session *session, const struct read_options *options,
                          struct capture *capture);
void binaries_close(binary_list *binaries);

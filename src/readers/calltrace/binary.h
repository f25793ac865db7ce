/* The traced program's executable, and where in memory it was. The recording says neither. */
#pragma once

#include "readers/calltrace/session.h"
#include "symbols/elf.h"

struct binary {
    struct elf_file *file; /* NULL if there is none that fits the recording */
    uint64_t bias;         /* recorded addresses less the file's own */
    str_id path;
};

/* A binary that does not fit becomes a problem of the capture. Close the file with elf_close(). */
struct binary binary_open(const struct session *session, const struct read_options *options,
                          struct capture *capture);

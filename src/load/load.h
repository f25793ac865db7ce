/* Reads the INPUT arguments. */
#pragma once

#include "containers/buf.h"
#include "model/capture.h"

#include <stdatomic.h>

/* An input that turned out to be a SQLite file. It is not read here. */
struct database_input {
    char *path;       /* NULL when the inputs are traces */
    struct buf image; /* its bytes, when they came through a pipe, or packed */
};

/* For another thread to watch. Bytes are those of the files, before inflating. Starts zeroed. */
struct load_progress {
    _Atomic int64_t done_bytes, total_bytes; /* the total stays 0 if a pipe makes it unknown */
    atomic_bool is_done;
};

struct load_request {
    const char *const *arguments;
    size_t count;
    size_t sample; /* how many traces to read, or 0 for all */
    struct load_progress *progress;
};

/*
 * Fills `recording` with one capture for each process, or else fills `database`.
 * A named file that cannot be read is an error. In a directory it becomes a problem
 * if it looks meant as a trace, and is otherwise skipped.
 */
bool load_inputs(struct load_request request, struct recording *recording,
                 struct database_input *database, struct error *err);

void database_input_release(struct database_input *database);

enum input_kind { INPUT_TRACE, INPUT_DATABASE, INPUT_JSON };

/* Judges by the first bytes. A directory, a pipe and an unreadable file all count as traces. */
enum input_kind input_kind(const char *path);

/* "standard input" for "-". */
const char *input_display_name(const char *path);

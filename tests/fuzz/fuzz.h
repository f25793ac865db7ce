/*
 * The libFuzzer targets share one program, which $T9_FUZZ points at one of them. It runs in a
 * scratch directory, beside the seeds/ that run.sh made.
 */
#pragma once

#include "commands/command.h"
#include "containers/cursor.h"

void fuzz_trace(struct bytes input, const char *format);
void fuzz_archive(struct bytes input);
void fuzz_database(struct bytes input);
void fuzz_yaml(struct bytes input);
void fuzz_libraries(struct bytes input);
void fuzz_text(struct bytes input);

/* Returns the path. */
const char *fuzz_write(const char *path, struct bytes contents);

/* Reads the file, and makes its tables. False if it is refused. */
bool fuzz_derive(const char *path);

/* Runs a command in this process, with `line` split at its spaces. Its output is dropped. */
bool fuzz_run(const struct command *command, const char *line);

/* Runs one of the commands that read a model on `path`. Every choice is valid. */
void fuzz_run_any(const char *path, uint64_t choice);

/* For what has to hold whatever the input. */
void fuzz_require(bool holds, const char *what);

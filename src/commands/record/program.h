/* The recorded command. t9 is its parent, so perf touches neither its streams nor its status. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

struct program {
    const char *name;
    pid_t pid; /* 0 if there is none, or once it has ended */
    int gate;
    int status; /* as waitpid() gives it */
};

/* Forks a process that waits, so that perf can attach before it starts. `argv` ends with NULL. */
bool program_prepare(struct program *program, const char *const *argv, struct error *err);

/* Lets the program start. A failure has the status that a shell would give, 126 or 127. */
bool program_start(struct program *program, struct error *err);

bool program_is_running(struct program *program);

/* Ends a program that was never started. */
void program_release(struct program *program);

/* True for a status of 0. Any other becomes an error without a message. */
bool program_pass_on_status(const struct program *program, struct error *err);

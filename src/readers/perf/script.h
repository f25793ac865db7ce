/* Runs the installed perf script on a raw recording. Only perf knows that format in full. */
#pragma once

#include "input/stream.h"

#include <stdio.h>
#include <sys/types.h>

struct script {
    struct stream *text;
    FILE *messages;
    pid_t pid;
};

/* How to do the same by hand. It takes the path, as %s. */
#define SCRIPT_COMMAND                                                                             \
    "perf script --ns --show-switch-events --show-task-events --show-lost-events "                 \
    "-F +pid,+ip,+sym,+dso -i %s > perf.txt"

bool script_start(struct script *script, const char *path, struct error *err);

/* Closes the text and waits for perf. False, with perf's own words, if it failed. */
bool script_finish(struct script *script, struct error *err);

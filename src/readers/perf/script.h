/* Runs the installed perf script on a raw recording. Only perf knows that format in full. */
#pragma once

#include "containers/buf.h"
#include "input/stream.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

struct script {
    struct stream *text; /* with source lines and inlined functions: see annotate.h */
    FILE *messages;
    pid_t pid;

    /* A thread turns perf's own text into `text`. */
    pthread_t thread;
    char *path;
    struct stream *bare_text;
    FILE *annotated;
};

/* How to do the same by hand. It takes the path, as %s. */
#define SCRIPT_COMMAND                                                                             \
    "perf script --ns --show-switch-events --show-task-events --show-lost-events "                 \
    "-F +pid,+ip,+sym,+dso -i %s > perf.txt"

/* `script` must stay where it is until script_finish(). */
bool script_start(struct script *script, const char *path, struct error *err);

/* Closes the text and waits for perf. False, with perf's own words, if it failed. */
bool script_finish(struct script *script, struct error *err);

/* Adds ": " and the start of what perf said, on one line. Adds nothing if it said nothing. */
void script_read_messages(FILE *messages, struct buf *said);

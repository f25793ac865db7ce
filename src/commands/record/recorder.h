/* Runs the installed perf record on processes that exist already. */
#pragma once

#include "commands/record/backlogs.h"

#include <stdio.h>
#include <sys/types.h>

struct recorder {
    pid_t pid;  /* 0 once it has ended */
    int status; /* as waitpid() gives it */
    int line;   /* perf records until this is closed */
    FILE *messages;
    FILE *raw;           /* the perf.data. It has no name, so nothing is left however t9 ends */
    struct buf raw_path; /* under which t9 and its children can open it */
    struct backlogs backlogs;
};

/* Returns once events are being recorded. Release the recorder whether or not this succeeds. */
bool recorder_start(struct recorder *recorder, const pids *roots, bool is_before_exec,
                    struct error *err);

/* perf ends by itself when all the processes have, or when it fails. */
bool recorder_is_running(struct recorder *recorder);

/* Waits until the raw file is complete. False, with perf's own words, if perf failed. */
bool recorder_stop(struct recorder *recorder, struct error *err);

void recorder_release(struct recorder *recorder);

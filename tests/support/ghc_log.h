/* A writer of GHC eventlogs. Times are in microseconds. */
#pragma once

#include "support/test.h"

/* Declares the events that t9 reads, and the environment (31) and an unknown one (200). */
struct buf *new_log(void);

/* Later events belong to this capability. */
void log_block(struct buf *log, int capability);

/*
 * Each character of `layout` stands for an argument: 1, 2, 4 or 8 for an int that is written
 * in that many bytes, s for a string, and z for a string and its NUL.
 */
void log_event(struct buf *log, int tag, int micros, const char *layout, ...);

/* A run and its stop. */
void log_run(struct buf *log, int thread, int from, int to, int status);

/* Ends the log, and writes it. */
const char *save_log(struct buf *log);

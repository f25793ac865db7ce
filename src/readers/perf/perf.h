/*
 * The text that `perf script` prints, and raw recordings, on which it is run.
 *
 * A pid is a process, and a sample weighs its period. Clocks and cycles have the source `cpu`,
 * context switches `sched`, and all else `other`. Different events are never added together.
 * schedule.h covers the scheduler's events.
 *
 * - With `-F +pid` alone, tracepoints lose their stacks. Without --full-source-path, Rust's inlined
 *   standard library passes for the program's own code.
 * - A raw recording gets source lines only from the very files that were recorded (mapped.h), and
 *   not from --binary or --sysroot. Kernel frames and generated code get none.
 * - The totals of --off-cpu have no time, so a window keeps all of them or none.
 * - Events that a text repeats count once, if it has timestamps.
 * - Tracepoints' fields are not kept, and a cut between two lines of plain text cannot be seen.
 *
 * Byte order marks, CRLF, hybrid CPUs, --off-cpu, Java's inlines, guests, and the fields of
 * branches, ipc and bpf-output are tested only on constructed input.
 */
#pragma once

#include "readers/reader.h"

/*
 * t9 record adds a comment for each reading of a listener's backlog. After this come a pid, a time
 * in nanoseconds, how many connections waited, and the listener's address.
 */
#define BACKLOG_PREFIX "# t9 accept_queue "

extern const struct reader perf_reader;

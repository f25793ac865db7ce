/*
 * Java Flight Recorder files, of JDK 11 and later and of async-profiler.
 *
 * A thread, virtual or not, is a task. Monitor enters and waits, parks, sleeps and slow I/O are
 * waits, whose first frame says which. The program's own events are spans if they have a duration.
 * Most of the JDK's other events are only counted, so environment variables, system properties and
 * command lines reach no table.
 *
 * - A wait that is shorter than the recorder's threshold counts as running.
 * - A wait that is open at the end is known only for a lock, from the last thread dump.
 * - JDK 25's `default` settings throttle I/O events, which can hide that a pool is too small.
 * - A frame's file is named after its outermost class. The interpreter may give the line after a
 *   `synchronized`.
 * - In many JDKs up to 25, a thread's first allocation sample stands for all that it had ever
 *   allocated, which inflates the totals.
 * - JDK 11 writes a chunk's names last, so a cut chunk of it cannot be read.
 * - Beside another runtime's trace in one run, the waits are left out, with a warning.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader jfr_reader;

/*
 * Go execution traces, from Go 1.22 on.
 *
 * A P is a worker, a goroutine a task, a run a poll, and a block a wait. A system call is a wait if
 * it loses its P or is long. Tasks and regions are spans. Logs, mark assists and stops of the world
 * that are not the collector's are events. What overlapping snapshots of a flight recorder share
 * counts once.
 *
 * A generation's names and stacks come last, so a cut one keeps its events mostly without them.
 * Reading stops at a damaged generation. Before Go 1.26, a cut between two generations cannot be
 * seen.
 *
 * On net/http servers of Go 1.22, 1.23, 1.25 and 1.26, the counts of goroutines, waits, spans,
 * pauses, assists, logs and samples equal those of golang.org/x/exp/trace.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader go_reader;

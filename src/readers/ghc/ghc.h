/*
 * GHC eventlogs, with cost-centre samples and those of ghc-stack-profiler.
 *
 * A capability is a worker, a Haskell thread a task, and a run a poll. Cost-centre samples have the
 * source `cpu`, and ghc-stack-profiler's have `wall`. The format has no version, so unknown events
 * are skipped and counted.
 *
 * - GHC logs a preemption as `yield`. In the threaded runtime, threadDelay stops with `mvar`.
 * - A thread that returns from a safe foreign call gets no wake, so that delay is not measured.
 * - A capability that sits out a collection counts as parked, and a collection of an idle program
 *   as a pause. The concurrent work of --nonmoving-gc is not shown.
 * - A moved thread is taken to wait on the capability that it came from.
 * - A cut log can lack whole capabilities.
 * - ghc-stack-profiler writes a sample a little after taking it, so `thread_state` is approximate.
 *   Its stacks hold only return points, and a tail call leaves none.
 * - Only an annotation (GHC 9.14) shows the profiler's layout. Without one the newer is assumed,
 *   unless --stack-layout says otherwise.
 *
 * Annotations, the stop statuses of GHC 7.8.2 and damage are tested only on constructed input.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader ghc_reader;

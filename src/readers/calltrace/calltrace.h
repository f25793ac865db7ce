/*
 * The JSON that calltrace-rs writes: a tree of calls for each thread, and perhaps a crash.
 *
 * Environment variables and a crash's registers are not loaded. A cut file keeps the calls whose
 * times came before the cut, and their lost callees count as their own time. calltrace-rs 1.1.4 has
 * these limits:
 *
 * - It names functions only under CALLTRACE_CAPTURE_ARGS=1, and never static ones.
 * - It writes no arguments, return values, source lines, parent threads, executable's path or
 *   addresses of a crash. So those are tested only on constructed input.
 * - It keeps only the last outermost call of each thread, so an instrumented atexit handler
 *   replaces all of main().
 * - It does not notice longjmp, so later calls appear under the function that jumped.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader calltrace_reader;

/*
 * The perf-PID.map in which a runtime names the code that it generates.
 *
 * It has no times, so where a runtime used an address twice, the later name wins.
 */
#pragma once

#include "containers/buf.h"
#include "model/capture.h"
#include "symbols/map_trust.h"
#include "symbols/ranges.h"

/*
 * Looks in --perf-maps if that was given, and otherwise beside the recording and then in /tmp.
 * False if there is none to use. `refusal` then names any that may be another process's, and why.
 */
bool perf_map_read(struct ranges *map, const struct read_options *options,
                   const struct recorded_process *process, struct buf *refusal);

bool is_perf_map_path(const char *path);

bool is_python_entry(const char *name);

/* The function that an entry names. One of Python's has its language and its file. */
struct symbol perf_map_symbol(struct strings *strings, const char *name);

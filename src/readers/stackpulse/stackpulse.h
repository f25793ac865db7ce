/*
 * The spools that the stackpulse crate writes: CPU samples of one or more processes.
 *
 * Versions 1 to 4 are read. No release writes version 2, so it is tested only on constructed input.
 * A spool has no thread names, does not say that samples were lost, and cannot tell apart two
 * processes that had one pid. Before version 4, dates assume that the first sample was taken as the
 * recording started.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader stackpulse_reader;

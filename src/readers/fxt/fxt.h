/*
 * The Fuchsia trace format, as magic-trace writes it.
 *
 * A begin and its end, or a complete event, are a row of `calls`. Events of no length, decode
 * errors among them, are rows of `events`.
 *
 * - The hardware stamps the time now and then, and magic-trace spreads it evenly over the calls in
 *   between. With -sampling, calls are the differences between samples, and the file does not say
 *   so.
 * - The file names no modules, so a function without a source file is mostly of kind `unknown`.
 * - The outermost calls are written last, so a cut file lacks them.
 *
 * Begins, ends, inferred starts and lines were checked against two of magic-trace's demo traces.
 * All else is tested only on constructed input. The arguments for call sites are a proposal that
 * magic-trace has not merged.
 */
#pragma once

#include "readers/reader.h"

extern const struct reader fxt_reader;

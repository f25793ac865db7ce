/*
 * The model as a Perfetto timeline. Each process is a group of rows: its workers, threads, samples,
 * spans, stalls and counters. Times count from its start. Several processes are aligned by their
 * wall clocks, or all start at 0 if one has none. An arrow leads from a wake to the poll that it
 * made ready. Allocations are left out.
 */
#pragma once

#include "base/error.h"
#include "model/model.h"

#include <stdio.h>

/* A usage error if the timeline would be empty. */
bool perfetto_check(const struct model *model, struct error *err);

/* The caller checks the stream for errors. The model gains strings, but no row changes meaning. */
void perfetto_write(FILE *stream, struct model *model);

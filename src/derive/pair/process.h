/*
 * Turns one process's capture into rows: sorts its events, pairs starts with ends, and gives out
 * the ids. The two steps between start and finish may run at once.
 */
#pragma once

#include "derive/spans.h"

struct pairing;

/* For every capture, before any is paired. The captures that have events must come first. */
void add_inputs(struct model *model, struct recording *recording);

/* The capture must have events. */
struct pairing *pairing_start(struct model *model, struct capture *capture,
                              struct recording *recording, struct id_shift shift);

/* Adds polls and wakes, but no string. */
void pair_polls(struct pairing *pairing);

/* Adds stacks and frames, and the allocations and calls that have them. */
void pair_stacks(struct pairing *pairing);

/* Frees the pairing, and returns the span events, which are paired later. */
struct span_log pairing_finish(struct pairing *pairing, struct id_shift *next_shift);

/* For every capture, after it was paired. */
void add_problems(struct model *model, struct capture *capture);

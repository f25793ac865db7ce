/*
 * Turns one process's capture into rows: sorts its events, pairs starts with ends, and gives out
 * the ids. Between pairing_start() and pairing_finish(), the caller runs pair_stacks(),
 * pair_polls(), pair_spans(), pair_tasks() and pair_wait_stacks(), which may be on different
 * threads.
 */
#pragma once

#include "derive/pair/pairing.h"

/* Call it before any capture is paired. The captures that have events must come first. */
void add_inputs(struct model *model, struct recording *recording);

/* The capture must have events. */
struct pairing *pairing_start(struct model *model, struct capture *capture,
                              struct recording *recording, struct id_shift shift);

/* Adds stacks, frames, allocations and calls. It is the only one of the steps that adds strings. */
void pair_stacks(struct pairing *pairing);

/* Adds the remaining tables, and frees the pairing. */
void pairing_finish(struct pairing *pairing, struct id_shift *next_shift);

/* Call it for every capture, after that capture was paired. */
void add_problems(struct model *model, struct capture *capture);

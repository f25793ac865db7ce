/*
 * Turns one process's capture into rows: sorts its events, pairs starts with ends, and gives out
 * the ids. The steps between start and finish may run at once.
 */
#pragma once

#include "model/capture.h"

/* What is added to a process's recorded ids to make them unique. The first's is zero. */
struct id_shift {
    int32_t worker;
    int64_t task;
};

struct pairing;

/* For every capture, before any is paired. The captures that have events must come first. */
void add_inputs(struct model *model, struct recording *recording);

/* The capture must have events. */
struct pairing *pairing_start(struct model *model, struct capture *capture,
                              struct recording *recording, struct id_shift shift);

/* Adds stacks and frames, and the allocations and calls that have them. Only it adds strings. */
void pair_stacks(struct pairing *pairing);

/* Adds polls and wakes. */
void pair_polls(struct pairing *pairing);

/* Adds spans and their segments. It waits for pair_polls(), and reads only polls' times and ids. */
void pair_spans(struct pairing *pairing);

/* Adds the stacks that were recorded of waits. Call it after pair_stacks() and pair_polls(). */
void pair_wait_stacks(struct pairing *pairing);

/* Adds tasks. Call it after pair_polls() and pair_spans(). */
void pair_tasks(struct pairing *pairing);

/* Frees the pairing. */
void pairing_finish(struct pairing *pairing, struct id_shift *next_shift);

/* For every capture, after it was paired. */
void add_problems(struct model *model, struct capture *capture);

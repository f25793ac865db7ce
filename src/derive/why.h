/* Where each poll's time went, from samples and CPU clocks. Call these in this order. */
#pragma once

#include "derive/tracks.h"

/* off_cpu.c: sets samples' poll_id and task_id, and makes the tracks in the same pass. */
void place_samples_in_polls(struct model *model, struct tracks *tracks);

/*
 * off_cpu.c: sets samples' preempted and off_cpu_ns, and open polls' stack_id. The stacks must be
 * blamed first.
 */
void bound_off_cpu_time(struct model *model, const struct tracks *tracks);

/* off_cpu.c: sets the exact off_cpu_ns where workers are CPUs. It needs the tasks. */
void measure_switches_between_polls(struct model *model);

/* why.c: sets polls.why. */
void judge_polls(struct model *model, const struct tracks *tracks);

/* why.c: sets polls.why_stack_id, which depends on the frame rules. */
void choose_poll_stacks(struct model *model);

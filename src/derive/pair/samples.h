/* Stack samples, and the worker and task that each belongs to. */
#pragma once

#include "derive/pair/pairing.h"

/* Adds the samples, which still hold recorded task ids and the ids of call chains. */
void add_samples(struct pairing *pairing);

/* Replaces the recorded task id in each of the process's samples with the model's. */
void note_sampled_tasks(struct pairing *pairing);

/* Replaces the call chain id in each of the process's samples with the id of its stack. */
void add_sample_stacks(struct pairing *pairing);

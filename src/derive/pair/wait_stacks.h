/* Finds the wait that each recorded stack of a waiter or a waker belongs to. */
#pragma once

#include "derive/pair/pairing.h"

/* Replaces the call chain ids in the capture's `wait_stacks` with the ids of stacks. */
void number_wait_stacks(struct pairing *pairing);

/* Adds the rows. Call it after number_wait_stacks() and pair_polls(). */
void pair_wait_stacks(struct pairing *pairing);

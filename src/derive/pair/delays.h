/* Scheduling delays. Give these functions the wakes and polls in time order. */
#pragma once

#include "derive/pair/pairing.h"

void delay_note_wake(struct task_state *state, const struct wake *wake);

/* Fills in the poll's delay and its waker. `state` is NULL if the poll names no task. */
void delay_measure(const struct pairing *pairing, struct task_state *state,
                   const struct runtime_state *runtime, struct poll *poll);

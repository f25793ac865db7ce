/* Tasks: their spawns, ends and names, and those that were woken but never polled. */
#pragma once

#include "derive/pair/pairing.h"

/* Call it before polls are paired, since a first poll's delay runs from the spawn. */
void note_spawns_and_ends(struct pairing *pairing);

/* Adds tasks, and frees their states. Call it after pair_polls() and pair_spans(). */
void pair_tasks(struct pairing *pairing);

/* Frees the states of the tasks, which are large, and notes the highest id among them. */
void forget_tasks(struct pairing *pairing);

/* Expands call chains into stacks and frames, once for each distinct chain and address. */
#pragma once

#include "derive/pair/pairing.h"

/* Call it before the functions below. */
void index_symbols(struct pairing *pairing);

/* Adds the stack if it is new. Returns 0 for an empty chain. */
row_id stack_of(struct pairing *pairing, uint32_t chain_id);

/* Adds the frames at a key if they are new, and returns the innermost. */
row_id frame_of(struct pairing *pairing, uint64_t key);

void add_work_stacks(struct pairing *pairing);

/* Reports the stacks that were too deep to keep whole, as a problem of the capture. */
void note_cut_stacks(struct pairing *pairing);

/* Pairs the starts and ends of polls, and matches polls with wakes. */
#pragma once

#include "derive/pair/pairing.h"

/* Makes room for all the polls, which must not move while pair_spans() reads them. */
void reserve_polls(struct pairing *pairing);

/* Adds polls and wakes, and reports its progress through `polls_paired`. */
void pair_polls(struct pairing *pairing);

/* Reports the polls that have no end or no worker, as problems of the capture. */
void note_unpaired_polls(struct pairing *pairing);

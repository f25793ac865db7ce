/* Pairs the events of spans, and finds the poll in which each happened. */
#pragma once

#include "derive/pair/pairing.h"

/* Adds spans and their segments. It can run beside pair_polls(), whose progress it waits for. */
void pair_spans(struct pairing *pairing);

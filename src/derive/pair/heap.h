/* Sampled allocations, matched with their frees. */
#pragma once

#include "derive/pair/pairing.h"

void add_allocations(struct pairing *pairing);

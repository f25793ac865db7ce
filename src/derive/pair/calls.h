/* Function calls, and the threads that recorders name. */
#pragma once

#include "derive/pair/pairing.h"

void add_threads(struct pairing *pairing);
void add_calls(struct pairing *pairing);

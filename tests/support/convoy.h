#pragma once

#include "support/trace.h"

#define CONVOY_HOLDER_LOC "src/refresh.rs:40:5"

/*
 * Requests named "get" queue for a lock while task 1 holds it and sleeps until well after the
 * last has come. Each then wakes the next, so the last one's path goes through all the others.
 */
void trace_convoy(struct trace *t, int waiters);

/* Starts a thread that leaves signals to the main one. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/*
 * The thread does not count against --jobs, so call this only for one that mostly sleeps, and join
 * it with pthread_join(). Threads that do work start through threads/parallel.h.
 */
bool thread_start_uncounted(pthread_t *thread, void *(*run)(void *context), void *context);

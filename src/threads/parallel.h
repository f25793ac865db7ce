/* Threads, within one limit for the whole program. No result may depend on how many there are. */
#pragma once

#include "base/thread.h"

#include <stddef.h>

/* How many threads may work at once, counting the first. By default, the cores it may use. */
size_t thread_limit(void);

/* Call it while no other thread runs. */
void thread_set_limit(size_t limit);

/* False at the limit, or when the system has no thread to give. Then do the work yourself. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
void thread_join(pthread_t thread);

typedef void job_fn(void *context);

/*
 * Runs the jobs and returns when all are done. Each thread takes the next when it is free, so list
 * the longest first. They must not write anything that another touches. One may wait for an
 * earlier one, but never for a later one.
 * A job may call this too.
 */
void run_all(job_fn *const jobs[], size_t count, void *context);

/* The same for one job, which is run with each index under `count`. */
void run_each(void (*job)(void *context, size_t index), size_t count, void *context);

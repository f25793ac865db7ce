/* How far one job has come, for a job that follows it: see run_all(). */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct milestone {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t reached;
    bool is_last;
};

void milestone_init(struct milestone *milestone, size_t reached);
void milestone_release(struct milestone *milestone);

void milestone_reach(struct milestone *milestone, size_t reached, bool is_last);

/* Waits until the progress is past `known`, or is final. Returns the progress. */
size_t milestone_wait(struct milestone *milestone, size_t known);

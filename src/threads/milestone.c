#include "threads/milestone.h"

#include <assert.h>

void milestone_init(struct milestone *milestone, size_t reached)
{
    *milestone = (struct milestone){.reached = reached};
    pthread_mutex_init(&milestone->lock, NULL);
    pthread_cond_init(&milestone->changed, NULL);
}

void milestone_release(struct milestone *milestone)
{
    pthread_cond_destroy(&milestone->changed);
    pthread_mutex_destroy(&milestone->lock);
}

void milestone_reach(struct milestone *milestone, size_t reached, bool is_last)
{
    pthread_mutex_lock(&milestone->lock);
    assert(reached >= milestone->reached);
    milestone->reached = reached;
    milestone->is_last = is_last;
    pthread_cond_broadcast(&milestone->changed);
    pthread_mutex_unlock(&milestone->lock);
}

size_t milestone_wait(struct milestone *milestone, size_t known)
{
    pthread_mutex_lock(&milestone->lock);
    while (milestone->reached <= known && !milestone->is_last)
        pthread_cond_wait(&milestone->changed, &milestone->lock);
    size_t reached = milestone->reached;
    pthread_mutex_unlock(&milestone->lock);
    return reached;
}

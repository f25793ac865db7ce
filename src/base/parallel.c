#include "base/parallel.h"

#include <pthread.h>
#include <stdbool.h>

struct job {
    void (*run)(void *context);
    void *context;
};

static void *run_job(void *job)
{
    ((struct job *)job)->run(((struct job *)job)->context);
    return NULL;
}

void run_both(void (*first)(void *context), void (*second)(void *context), void *context)
{
    struct job job = {second, context};
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run_job, &job) == 0;
    first(context);
    if (started)
        pthread_join(thread, NULL);
    else
        second(context);
}

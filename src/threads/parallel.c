#include "threads/parallel.h"

#include "containers/vec.h"
#include "threads/machine.h"

#include <assert.h>
#include <stdatomic.h>

static atomic_size_t most_threads; /* 0 until it is set or first needed */
static atomic_size_t running = 1;

size_t thread_limit(void)
{
    if (!most_threads)
        most_threads = machine_cores();
    return most_threads;
}

void thread_set_limit(size_t limit)
{
    assert(limit > 0);
    most_threads = limit;
}

struct start {
    void *(*run)(void *context);
    void *context;
};

static void *run_counted(void *context)
{
    struct start start = *(struct start *)context;
    mem_free(context);
    void *result = start.run(start.context);
    mem_end_thread();
    running--; /* at once, so that a longer job can start a thread of its own */
    return result;
}

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
    if (running >= thread_limit())
        return false;
    struct start *start = mem_resize(NULL, 1, sizeof *start);
    *start = (struct start){run, context};
    bool started = running++ < thread_limit() && thread_start_uncounted(thread, run_counted, start);
    if (!started) {
        running--;
        mem_free(start);
    }
    return started;
}

void thread_join(pthread_t thread)
{
    pthread_join(thread, NULL);
}

struct queue {
    void (*job)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void *work_through(void *context)
{
    struct queue *queue = context;
    for (size_t index; (index = queue->next++) < queue->count;)
        queue->job(queue->context, index);
    return NULL;
}

void run_each(void (*job)(void *context, size_t index), size_t count, void *context)
{
    struct queue queue = {job, context, count};
    VEC(pthread_t) threads = {0};
    for (size_t index; (index = queue.next++) < count; job(context, index)) {
        pthread_t thread; /* a core may have come free since the last job */
        while (index + threads.count + 1 < count && thread_start(&thread, work_through, &queue))
            VEC_ADD(threads, thread);
    }
    running--; /* this thread only waits now, so a remaining job may start another */
    VEC_EACH (started, threads)
        thread_join(*started);
    running++;
    VEC_RELEASE(threads);
}

struct job_list {
    job_fn *const *jobs;
    void *context;
};

static void run_listed(void *context, size_t index)
{
    const struct job_list *list = context;
    list->jobs[index](list->context);
}

void run_all(job_fn *const jobs[], size_t count, void *context)
{
    run_each(run_listed, count, &(struct job_list){jobs, context});
}

#include "base/thread.h"

#include <signal.h>

/* The default is 8 MiB on Linux, all of which counts against `ulimit -d`, and 512 KiB on macOS. */
enum { STACK_BYTES = 2 << 20 };

/* The new thread blocks signals. So while the main thread blocks them too, none is delivered. */
bool thread_start_uncounted(pthread_t *thread, void *(*run)(void *context), void *context)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV); /* faults stay with the thread, for sanitizers to report */
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, &attributes, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

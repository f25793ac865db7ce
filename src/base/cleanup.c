#include "base/cleanup.h"

#include "base/macros.h"
#include "base/status_line.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic(const char *) unfinished;

static void clean_up(void)
{
    const char *path = unfinished;
    if (path)
        unlink(path);
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it only uses atomics and write() */
    status_line_close();
}

static void clean_up_and_die(int signal_number)
{
    clean_up();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void cleanup_install(void)
{
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        if (signal(fatal_signals[i], clean_up_and_die) == SIG_IGN)
            signal(fatal_signals[i], SIG_IGN);
    }
    /* Make write() return an error past a file size limit or on a closed pipe, as on a full
     * disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int cleanup_create_file(char *path_template)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int descriptor = mkstemp(path_template);
    if (descriptor >= 0)
        unfinished = path_template;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

void cleanup_forget_file(void)
{
    unfinished = NULL;
}

void cleanup_and_exit(const char *format, ...)
{
    /* Never unlocked, so that only one message is printed when several threads fail at once. */
    static pthread_mutex_t exiting = PTHREAD_MUTEX_INITIALIZER;
    sigset_t all; /* a handler may call this too */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_mutex_lock(&exiting);
    clean_up();
    va_list args;
    va_start(args, format);
    fputs("t9: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _exit(STATUS_IO);
}

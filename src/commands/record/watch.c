#include "commands/record/watch.h"

#include "commands/command.h"
#include "commands/progress.h"
#include "text/units.h"

#include <signal.h>
#include <sys/select.h>

/* Listing the sockets takes milliseconds, so readings are frequent only during a queue. */
#define BETWEEN_READINGS_NS(has_queue) (((has_queue) ? 100 : 500) * MILLISECOND)

static const int watched[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};

static volatile sig_atomic_t forward_to, is_interrupted;

/*
 * The watched signals are blocked except in doze(), so that no signal is missed, or is passed on to
 * a pid that is no longer in use.
 */
struct signals {
    sigset_t mask;
    struct sigaction actions[COUNT_OF(watched)];
};

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGCHLD)
        return;
    /* The terminal sends the signals of keys such as Ctrl-C to the program too. */
    bool is_key = (number == SIGINT || number == SIGQUIT) && info->si_code != SI_USER;
    if (!forward_to)
        is_interrupted = true;
    else if (!is_key)
        kill(forward_to, number);
}

static void take_signals(struct signals *before)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&action.sa_mask, watched[i]);
    sigprocmask(SIG_BLOCK, &action.sa_mask, &before->mask);
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        sigaction(watched[i], NULL, &before->actions[i]);
        if (before->actions[i].sa_handler != SIG_IGN) /* nohup ignores a signal */
            sigaction(watched[i], &action, NULL);
    }
}

/* Unblocks first, so that a pending signal reaches our handler and does not discard the
 * recording. */
static void restore_signals(const struct signals *before)
{
    forward_to = 0;
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaction(watched[i], &before->actions[i], NULL);
}

/* Sleeps until a signal comes, or `most_ns` has passed. */
static void doze(const struct signals *before, int64_t most_ns)
{
    sigset_t mask = before->mask;
    sigdelset(&mask, SIGCHLD);
    most_ns = MIN(MAX(most_ns, 0), 3600 * SECOND);
    struct timespec most = {(time_t)(most_ns / SECOND), (long)(most_ns % SECOND)};
    pselect(0, NULL, NULL, NULL, &most, &mask);
}

static bool record_until(int64_t end_ns, struct recorder *recorder, struct program *program,
                         const struct signals *before, struct error *err)
{
    while (!is_interrupted && now_ns() < end_ns && recorder_is_running(recorder) &&
           (!program->name || program_is_running(program))) {
        bool has_queue = backlogs_read(&recorder->backlogs, now_ns());
        doze(before, MIN(end_ns - now_ns(), BETWEEN_READINGS_NS(has_queue)));
    }
    bool ok = recorder_stop(recorder, err);
    if (program_is_running(program) && (!ok || now_ns() >= end_ns))
        complain("the recording has %s; waiting for %s to end", ok ? "ended" : "failed",
                 program->name);
    while (program_is_running(program))
        doze(before, INT64_MAX);
    return ok;
}

bool watch_recording(struct recorder *recorder, struct program *program, int64_t duration_ns,
                     struct error *err)
{
    struct signals before;
    take_signals(&before);
    forward_to = program->pid;
    if (!program->name)
        complain("recording; Ctrl-C stops");
    bool ok = (!program->name || program_start(program, err)) &&
              record_until(duration_ns ? now_ns() + duration_ns : INT64_MAX, recorder, program,
                           &before, err);
    restore_signals(&before);
    return ok;
}

/*
 * perf records for as long as a command of its own runs, and starts that command once the events
 * are on. The command is cat, on a socket to t9. So an echo says that the recording has begun, and
 * the recording ends when t9 closes the socket or is killed.
 */
#include "commands/record/recorder.h"

#include "commands/options.h"
#include "memory/spill.h"
#include "readers/perf/script.h"
#include "text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/*
 * Switches show when and where each thread waits, and wakes show who ended the wait. Copies of the
 * stack need no frame pointers, and are so alike that they compress well. Copying 4 KiB would save
 * a quarter of the overhead, but lose callers. Without build ids perf starts and stops sooner, and
 * copies no binary to ~/.debug, so a binary must not be replaced during a recording.
 */
static const char *const always[] = {
    "perf",
    "record",
    "--call-graph=dwarf,8192",
    "--switch-events",
    "--inherit", /* with -t, perf would otherwise leave out new threads */
    "--event=sched:sched_switch,sched:sched_waking",
    "--event=cpu-clock/freq=199/",
    "--clockid=monotonic", /* the clock of the backlogs' readings */
    "--no-buildid",
    "--no-buildid-cache",
};

/* Options that an older or smaller perf, or a limit on locked memory, may refuse. */
enum extra { EXTRA_COMPRESS, EXTRA_NO_BPF, EXTRA_NO_MAPS, EXTRA_BUFFER, EXTRA_COUNT };
static const char *const refusals[EXTRA_COUNT] = {
    [EXTRA_COMPRESS] = "`compression-level",
    [EXTRA_NO_BPF] = "`no-bpf-event",
    [EXTRA_NO_MAPS] = "`synth",
    [EXTRA_BUFFER] = "error mapping pages",
};

#define FAILED "perf record failed"
#define AS_ROOT "run t9 record as root"

/* The first of these phrases that appears in perf's message tells what is missing. */
static const char *const diagnoses[][2] = {
    {"No permissions to read", "this user may not read tracefs (/sys/kernel/tracing), which "
                               "describes the scheduler's events; " AS_ROOT},
    {"Unable to find debugfs", "tracefs is not mounted; as root, run: mount -t tracefs nodev "
                               "/sys/kernel/tracing"},
    {"unknown tracepoint", "tracefs (/sys/kernel/tracing) lacks the scheduler's events; mount it "
                           "with: mount -t tracefs nodev /sys/kernel/tracing"},
    {"perf_event_paranoid", "the kernel denies the permission to use perf events; " AS_ROOT
                            ", and in a container add the capability PERFMON"},
    {"No permission to enable", "the kernel denies the permission to use perf events; " AS_ROOT
                                ", and in a container add the capability PERFMON"},
};

/* There is a buffer for each CPU, and all of them are locked in memory. */
static const char *buffer_option(void)
{
    return sysconf(_SC_NPROCESSORS_ONLN) <= 32 ? "--mmap-pages=16M" : "--mmap-pages=4M";
}

/* Returns 0, or an errno. In a process group of its own, perf outlasts a Ctrl-C. */
static int spawn_on(struct recorder *recorder, const char *const *argv, int line)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, line, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, line, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(recorder->messages), STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int failure = posix_spawnp(&recorder->pid, argv[0], &files, &attributes,
                               (char *const *)(void *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool spawn_perf(struct recorder *recorder, const char *const *argv, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return FAIL(err, STATUS_IO, "cannot run perf: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    int failure = spawn_on(recorder, argv, ends[1]);
    close(ends[1]);
    recorder->line = ends[0];
    if (failure == ENOENT)
        return FAIL(err, STATUS_IO,
                    "recording needs perf, which is not on the PATH; install linux-perf (Debian), "
                    "linux-tools-generic (Ubuntu) or perf");
    return !failure || FAIL(err, STATUS_IO, "cannot run perf: %s", strerror(failure));
}

/* What perf is told to record: -p and processes, or -t and threads. */
struct target {
    const char *option;
    const pids *ids;
};

static bool launch(struct recorder *recorder, struct target target, const char *const *extras,
                   struct error *err)
{
    struct buf ids = {0};
    words argv = {0};
    VEC_EACH (id, *target.ids) {
        buf_separate(&ids, ",");
        buf_add_integer(&ids, *id);
    }
    for (size_t i = 0; i < COUNT_OF(always); i++)
        VEC_ADD(argv, always[i]);
    for (size_t i = 0; i < EXTRA_COUNT; i++) {
        if (extras[i])
            VEC_ADD(argv, extras[i]);
    }
    const char *rest[] = {
        "-o", recorder->raw_path.data, target.option, buf_string(&ids), "--", "cat", NULL};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        VEC_ADD(argv, rest[i]);
    bool ok = spawn_perf(recorder, argv.items, err);
    VEC_RELEASE(argv);
    buf_release(&ids);
    return ok;
}

static bool open_files(struct recorder *recorder, struct error *err)
{
    int raw = spill_open_file();
    *recorder = (struct recorder){.line = -1, .raw = raw >= 0 ? fdopen(raw, "r+b") : NULL};
    if (!recorder->raw)
        return FAIL(err, STATUS_IO, "cannot write a temporary file in %s: %s", spill_directory(),
                    strerror(errno));
    recorder->messages = tmpfile(); /* not beside the recording, which may fill its disk */
    if (!recorder->messages)
        return FAIL(err, STATUS_IO, "cannot write a temporary file: %s", strerror(errno));
    buf_printf(&recorder->raw_path, "/dev/fd/%d", fileno(recorder->raw));
    return true;
}

static bool echoes(int line)
{
    char byte = '\n';
    return write(line, &byte, 1) == 1 && read(line, &byte, 1) == 1;
}

static void hang_up(struct recorder *recorder)
{
    if (recorder->line >= 0)
        close(recorder->line);
    recorder->line = -1;
    while (recorder->pid && waitpid(recorder->pid, &recorder->status, 0) < 0 && errno == EINTR)
        continue;
    recorder->pid = 0;
}

/* Sets the error to what is missing, if that is known, and the start of what perf said. */
static bool fail_as_perf_says(const struct recorder *recorder, struct error *err)
{
    struct buf said = {0};
    script_read_messages(recorder->messages, &said);
    if (WIFSIGNALED(recorder->status))
        error_set(err, STATUS_IO, "perf record died of signal %d%s", WTERMSIG(recorder->status),
                  buf_string(&said));
    else
        error_set(err, STATUS_IO, FAILED "%s", buf_string(&said));
    buf_release(&said);
    return false;
}

static bool diagnose(struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(diagnoses); i++) {
        if (strstr(err->message, diagnoses[i][0]))
            return FAIL(err, STATUS_IO, "cannot record: %s", diagnoses[i][1]);
    }
    return false;
}

/* Leaves out the option that perf refused. False if it refused none. */
static bool drop_refused(const char **extras, const char *message)
{
    for (size_t i = 0; i < EXTRA_COUNT; i++) {
        if (extras[i] && strstr(message, refusals[i])) {
            extras[i] = NULL;
            return true;
        }
    }
    return false;
}

/* perf fails if a thread ends while perf starts up. Late in its start it does so without a word. */
static bool has_lost_a_thread(const char *message)
{
    return strstr(message, "thread/CPU maps") || strstr(message, "No such process") ||
           text_equal(message, FAILED);
}

/*
 * A server that starts a thread for each request would lose one at every try. So later tries name
 * only the threads that have lasted since the first.
 */
static bool start_perf(struct recorder *recorder, const pids *family, pids *threads,
                       bool is_before_exec, struct error *err)
{
    enum { MOST_TRIES = EXTRA_COUNT + 6 };
    /* Before the exec, the maps are t9's own, which would mislead the unwinder: see execs.h. */
    const char *extras[EXTRA_COUNT] = {
        [EXTRA_COMPRESS] = "--compression-level=1",
        [EXTRA_NO_BPF] = "--no-bpf-event",
        [EXTRA_NO_MAPS] = is_before_exec ? "--synth=task" : NULL,
        [EXTRA_BUFFER] = buffer_option(),
    };
    struct target target = {"-p", family};
    for (int tries = 1; open_files(recorder, err) && launch(recorder, target, extras, err);
         tries++) {
        if (echoes(recorder->line))
            return true;
        hang_up(recorder);
        fail_as_perf_says(recorder, err);
        if (has_lost_a_thread(err->message)) {
            processes_keep_living(threads);
            target = (struct target){"-t", threads};
        } else if (!drop_refused(extras, err->message)) {
            break;
        }
        if (tries == MOST_TRIES || threads->count == 0)
            break;
        recorder_release(recorder);
    }
    return diagnose(err);
}

bool recorder_start(struct recorder *recorder, const pids *roots, bool is_before_exec,
                    struct error *err)
{
    pids family = {0}, threads = {0};
    bool ok = processes_add_families(&family, roots, err);
    processes_add_threads(&threads, &family);
    ok = ok && start_perf(recorder, &family, &threads, is_before_exec, err);
    recorder->backlogs.roots = roots;
    VEC_RELEASE(family);
    VEC_RELEASE(threads);
    return ok;
}

bool recorder_is_running(struct recorder *recorder)
{
    if (recorder->pid && waitpid(recorder->pid, &recorder->status, WNOHANG) != 0)
        recorder->pid = 0;
    return recorder->pid != 0;
}

bool recorder_stop(struct recorder *recorder, struct error *err)
{
    hang_up(recorder);
    /* When the processes end first, perf ends cat with SIGTERM, and then dies as cat did. */
    int status = recorder->status;
    return status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM) ||
           fail_as_perf_says(recorder, err);
}

void recorder_release(struct recorder *recorder)
{
    if (!recorder->raw)
        return;
    hang_up(recorder);
    fclose(recorder->raw);
    if (recorder->messages)
        fclose(recorder->messages);
    buf_release(&recorder->raw_path);
    backlogs_release(&recorder->backlogs);
    *recorder = (struct recorder){0};
}

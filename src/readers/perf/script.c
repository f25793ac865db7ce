#include "readers/perf/script.h"

#include "base/thread.h"
#include "containers/buf.h"
#include "readers/perf/annotate.h"
#include "readers/perf/lines.h"
#include "readers/perf/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* With +pid alone, tracepoints lose their stacks. */
static const char *const script_words[] = {"perf",
                                           "script",
                                           "--ns",
                                           "--show-switch-events",
                                           "--show-task-events",
                                           "--show-lost-events",
#ifdef HAVE_LIBDW /* Without libdw, only perf can find the inlined functions. */
                                           "--no-inline",
                                           "--show-mmap-events",
#endif
                                           "-F",
                                           "+pid,+ip,+sym,+symoff,+dso",
                                           NULL};

/* perf refuses such files without --force, which also makes it trust other users' perf maps. */
static bool is_of_another_user(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid != 0 && status.st_uid != geteuid();
}

/* Returns 0, or an errno. perf gets its signals back, so that it ends when t9 does. */
static int spawn_perf(pid_t *pid, const char *const *argv, int output, FILE *messages)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    if (messages)
        posix_spawn_file_actions_adddup2(&files, fileno(messages), STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int failure =
        posix_spawnp(pid, argv[0], &files, &attributes, (char *const *)(void *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* No other child may inherit an end of the pipe, or the reader would wait for that child too. */
static bool open_pipe(FILE **reading, FILE **writing)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    *reading = mem_require(fdopen(ends[0], "rb"));
    *writing = mem_require(fdopen(ends[1], "wb"));
    return true;
}

/* Returns what perf prints about the recording, or NULL with errno set. */
static struct stream *run_perf(pid_t *pid, const char *const *words, const char *path,
                               FILE *messages)
{
    FILE *reading, *writing;
    if (!open_pipe(&reading, &writing))
        return NULL;
    struct buf input = {0};
    buf_printf(&input, "--input=%s", path);
    VEC(const char *) argv = {0};
    for (; *words; words++)
        VEC_ADD(argv, *words);
    VEC_ADD(argv, input.data);
    VEC_ADD(argv, is_of_another_user(path) ? "--force" : NULL);
    VEC_ADD(argv, NULL);
    int failure = spawn_perf(pid, argv.items, fileno(writing), messages);
    VEC_RELEASE(argv);
    buf_release(&input);
    fclose(writing);
    if (!failure)
        return stream_of_file(reading);
    fclose(reading);
    errno = failure;
    return NULL;
}

static int wait_for(pid_t pid)
{
    int status = 0;
    waitpid(pid, &status, 0);
    return status;
}

static void read_build_ids(struct mapped_files *files, const char *path)
{
    pid_t pid;
    struct stream *text =
        run_perf(&pid, (const char *[]){"perf", "buildid-list", NULL}, path, NULL);
    if (!text)
        return;
    struct lines lines;
    lines_of_stream(&lines, text);
    for (struct line line; lines_next(&lines, &line);)
        mapped_add_build_id(files, line.text);
    stream_close(text);
    wait_for(pid);
}

static void *add_source_lines(void *context)
{
    struct script *script = context;
    struct stat status;
    struct mapped_files files = {stat(script->path, &status) == 0 ? status.st_mtime : 0};
    read_build_ids(&files, script->path);
    annotate_script(script->bare_text, &files, script->annotated);
    fclose(script->annotated);
    stream_close(script->bare_text);
    mapped_release(&files);
    return NULL;
}

static bool start_thread(struct script *script, const char *path)
{
    FILE *reading;
    if (!open_pipe(&reading, &script->annotated))
        return false;
    script->path = mem_copy_string(path);
    if (thread_start_uncounted(&script->thread, add_source_lines, script)) {
        script->text = stream_of_file(reading);
        return true;
    }
    mem_free(script->path);
    fclose(script->annotated);
    fclose(reading);
    errno = EAGAIN;
    return false;
}

bool script_start(struct script *script, const char *path, struct error *err)
{
    /* t9 works offline. Otherwise perf would ask a server for missing debug files. */
    unsetenv("DEBUGINFOD_URLS");
    *script = (struct script){.messages = tmpfile()};
    if (script->messages)
        script->bare_text = run_perf(&script->pid, script_words, path, script->messages);
    if (script->bare_text && start_thread(script, path))
        return true;
    const char *cause = errno == ENOENT ? "it is not on the PATH" : strerror(errno);
    if (script->bare_text) {
        stream_close(script->bare_text);
        wait_for(script->pid);
    }
    if (script->messages)
        fclose(script->messages);
    return FAIL(err, STATUS_IO,
                "a raw recording needs perf, which cannot be run (%s); install linux-perf, "
                "linux-tools or perf, or convert it where it was recorded: " SCRIPT_COMMAND,
                cause, path);
}

/* perf warns of each thread that ended as it started. Those lines would crowd out the error. */
void script_read_messages(FILE *messages, struct buf *said)
{
    char line[500];
    rewind(messages);
    while (said->length < sizeof line && fgets(line, sizeof line, messages)) {
        struct bytes text = {(const uint8_t *)line, strcspn(line, "\n")};
        if (starts_with(text, "WARNING: Ignored open failure"))
            continue;
        for (struct bytes word; (word = take_first_word(&text)).length > 0;)
            buf_printf(said, "%s%.*s", said->length ? " " : ": ", (int)word.length, word.data);
    }
}

bool script_finish(struct script *script, struct error *err)
{
    stream_close(script->text);
    pthread_join(script->thread, NULL);
    mem_free(script->path);
    int status = wait_for(script->pid);
    struct buf said = {0};
    script_read_messages(script->messages, &said);
    fclose(script->messages);
    if (WIFSIGNALED(status))
        error_set(err, STATUS_IO, "perf script died of signal %d%s", WTERMSIG(status),
                  buf_string(&said));
    else if (status != 0)
        error_set(err, STATUS_IO, "perf script failed%s", buf_string(&said));
    buf_release(&said);
    return status == 0;
}

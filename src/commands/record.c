/* t9 record: saves perf's recording as gzipped text, which needs neither perf nor the binaries. */
#include "commands/command.h"
#include "commands/progress.h"
#include "commands/record/execs.h"
#include "commands/record/watch.h"
#include "memory/spill.h"
#include "output/outfile.h"
#include "readers/perf/script.h"
#include "readers/perf/words.h"
#include "text/units.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

struct plan {
    pids roots;
    words command;       /* ends with NULL, or is empty */
    int64_t duration_ns; /* or 0 */
    const char *path;
    struct buf default_path;
};

static bool choose_target(struct plan *plan, const struct arguments *arguments, struct error *err)
{
    const words *operands = &arguments->operands;
    /* Otherwise t9 would take the command's options for its own. */
    if (operands->count > arguments->after_dashes)
        return FAIL(err, STATUS_USAGE, "put -- before the command: t9 record -- %s",
                    operands->items[0]);
    if ((operands->count > 0) == option_given(arguments, OPTION_PID))
        return FAIL(err, STATUS_USAGE, "give either -- COMMAND or -p PID");
    VEC_EACH (text, arguments->values[OPTION_PID]) {
        int64_t pid;
        if (!integer_parse(*text, &pid) || pid < 1)
            return FAIL(err, STATUS_USAGE, "--pid: '%s' is not a process id", *text);
        VEC_ADD(plan->roots, pid);
    }
    VEC_EACH (word, *operands)
        VEC_ADD(plan->command, *word);
    if (operands->count > 0)
        VEC_ADD(plan->command, NULL);
    return true;
}

static bool choose_duration(struct plan *plan, const char *text, struct error *err)
{
    double ns = 0;
    if (text && !quantity_parse_as(text, UNIT_NS, &ns, err))
        return option_blame(OPTION_DURATION, err);
    plan->duration_ns = (int64_t)MIN(ns, 1e18);
    return !text || plan->duration_ns > 0 ||
           FAIL(err, STATUS_USAGE, "--duration: %s is no time to record in", text);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Checks that the file can be written before the recording starts. */
static bool choose_path(struct plan *plan, const char *path, struct error *err)
{
    char date[32];
    struct tm local;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    buf_printf(&plan->default_path, "t9-%s-%d.perf.gz", date, (int)getpid());
    plan->path = path ? path : plan->default_path.data;
    if (outfile_is_stream(plan->path))
        return FAIL(err, STATUS_USAGE, "cannot write %s: it is not a regular file", plan->path);
    if (exists(plan->path))
        return FAIL(err, STATUS_USAGE, "%s exists, and t9 record replaces nothing", plan->path);
    struct outfile file;
    bool ok = outfile_open(&file, plan->path, err);
    outfile_release(&file);
    return ok;
}

/* Whoever ran sudo can then analyze the file without it. */
static void give_to_sudo_user(const struct outfile *file)
{
    const char *text = getenv("SUDO_UID");
    int64_t user;
    if (geteuid() == 0 && text && integer_parse(text, &user) &&
        fchown(fileno(file->stream), (uid_t)user, (gid_t)-1) != 0)
        complain("%s stays root's: %s", file->name, strerror(errno));
}

static bool compress_into(const struct outfile *file, struct stream *text, const struct buf *ending,
                          struct error *err)
{
    gzFile out = gzdopen(dup(fileno(file->stream)), "wb3");
    bool ok = out != NULL;
    for (struct bytes part; ok && (part = stream_peek(text, 1)).length > 0;) {
        ok = gzfwrite(part.data, 1, part.length, out) == part.length;
        stream_consume(text, part.length);
    }
    ok = ok && gzfwrite(ending->data, 1, ending->length, out) == ending->length;
    ok &= gzclose(out) == Z_OK;
    return ok || FAIL(err, STATUS_IO, "cannot write %s: %s", file->name, strerror(errno));
}

/* perf first describes the threads that it finds, in lines of time 0. */
static bool holds_events(struct stream *text)
{
    struct bytes head = stream_peek(text, 1 << 20), line;
    bool has_more = stream_end(text) == STREAM_OPEN;
    while (!has_more && split_at_last(head, '\n', &head, &line)) {
        if (line.length > 0 && !contains(line, " 0.000000000: "))
            return true;
    }
    return has_more || (head.length > 0 && !contains(head, " 0.000000000: "));
}

static bool convert(const struct recorder *recorder, const struct outfile *file, struct error *err)
{
    struct script script;
    if (!script_start(&script, recorder->raw_path.data, err))
        return false;
    progress_begin(NULL, "Naming the stacks' functions");
    bool has_events = holds_events(script.text);
    bool ok = compress_into(file, script.text, &recorder->backlogs.readings, err);
    struct error after_failure;
    ok &= script_finish(&script, ok ? err : &after_failure);
    progress_end();
    return ok &&
           (has_events ||
            FAIL(err, STATUS_IO, "there are no events, since no thread ran during the recording"));
}

static bool save(struct plan *plan, struct recorder *recorder, struct error *err)
{
    if (!execs_drop_old_maps(recorder->raw, plan->command.count > 0))
        complain("there is no room to unpack the raw recording in %s, so the stacks of child "
                 "programs may "
                 "be cut short; give --temp-dir a larger disk",
                 spill_directory());
    if (exists(plan->path)) {
        complain("%s appeared during the recording, and is left alone", plan->path);
        plan->path = plan->default_path.data;
    }
    umask(S_IRWXG | S_IRWXO); /* names and paths can be secrets */
    struct outfile file;
    bool ok = outfile_open(&file, plan->path, err) && convert(recorder, &file, err);
    if (ok)
        give_to_sudo_user(&file);
    ok = ok && outfile_commit(&file, false, err);
    outfile_release(&file);
    if (ok)
        complain("recorded; now run: t9 analyze %s", plan->path);
    return ok;
}

static bool record(struct plan *plan, struct error *err)
{
    struct program program = {0};
    struct recorder recorder = {0};
    bool has_command = plan->command.count > 0;
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, children leave no status */
    if (has_command && !program_prepare(&program, plan->command.items, err))
        return false;
    if (has_command)
        VEC_ADD(plan->roots, program.pid);
    bool ok = recorder_start(&recorder, &plan->roots, has_command, err) &&
              watch_recording(&recorder, &program, plan->duration_ns, err) &&
              save(plan, &recorder, err);
    recorder_release(&recorder);
    program_release(&program);
    return ok && program_pass_on_status(&program, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    const struct arguments *arguments = &invocation->arguments;
    struct plan plan = {0};
    bool ok = choose_target(&plan, arguments, err) &&
              choose_duration(&plan, option_value(arguments, OPTION_DURATION), err) &&
              choose_path(&plan, option_value(arguments, OPTION_OUTPUT), err) && record(&plan, err);
    VEC_RELEASE(plan.roots);
    VEC_RELEASE(plan.command);
    buf_release(&plan.default_path);
    return ok;
}

const struct command record_command = {
    .name = "record",
    .summary = "record a Linux program with perf, into one private file",
    .usage = "-- COMMAND [ARGUMENT]... | -p PID",
    .examples = "sudo t9 record -- ./server --port 8080\n"
                "sudo t9 record -p 4242 --duration 10s -o run.perf.gz\n"
                "t9 analyze run.perf.gz\n",
    .options = OPTION(OUTPUT) | OPTION(PID) | OPTION(DURATION) | OPTION(TEMP_DIR),
    .needs_no_analyzers = true,
    .run = run,
};

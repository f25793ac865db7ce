#include "commands/overwrite.h"

#include "input/members.h"
#include "load/discover.h"
#include "load/load.h"
#include "output/outfile.h"
#include "readers/reader.h"
#include "symbols/perf_map.h"
#include "text/text.h"

#include <sys/stat.h>
#include <unistd.h>

/* A regular file that is about to be written. */
struct target {
    const char *name;
    struct stat status;
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_read_from(const struct target *target, const char *path)
{
    struct stat status;
    int failed = text_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return !failed && is_same_file(&status, &target->status);
}

static bool refuse(const struct target *target, const char *what, struct error *err)
{
    return FAIL(err, STATUS_USAGE, "%s is %s; writing there would destroy it", target->name, what);
}

static bool check_list(const struct target *target, const words *paths, const char *what,
                       struct error *err)
{
    VEC_EACH (path, *paths) {
        if (is_read_from(target, *path))
            return refuse(target, what, err);
    }
    return true;
}

static bool check_named_files(const struct target *target, const struct invocation *invocation,
                              struct error *err)
{
    static const struct {
        enum option option;
        const char *what;
    } read[] = {{OPTION_BASELINE, "the baseline"},
                {OPTION_CONFIG, "the config"},
                {OPTION_FILE, "the query"},
                {OPTION_BINARY, "an input"},
                {OPTION_KALLSYMS, "an input"}};
    for (size_t i = 0; i < COUNT_OF(read); i++) {
        if (!check_list(target, &invocation->arguments.values[read[i].option], read[i].what, err))
            return false;
    }
    VEC_EACH (analyzer, invocation->config.analyzers) {
        if (!analyzer->is_builtin && is_read_from(target, analyzer->file.name))
            return refuse(target, "an analyzer of the config", err);
    }
    return check_list(target, &invocation->arguments.operands, "an input", err);
}

/* A segment with a damaged start is known only by its name. A report beside it is not an input. */
static bool check_directories(const struct target *target, const words *paths, struct error *err)
{
    bool ok = true;
    VEC_EACH (path, *paths) {
        found_files files = {0};
        struct error left_to_the_loader;
        discover_files(path, 1, &files, &left_to_the_loader);
        VEC_EACH (file, files) {
            if (is_read_from(target, file->path) &&
                (reader_expects(file->path) || is_perf_map_path(file->path)))
                ok = refuse(target, "an input", err);
        }
        found_files_release(&files);
    }
    return ok;
}

/* "a trace", "an archive", or NULL. */
static const char *input_held_by(const char *path)
{
    struct error unused;
    struct stream *stream = stream_open(path, &unused);
    if (!stream)
        return NULL;
    struct bytes head = stream_peek(stream, READER_HEAD_BYTES);
    const char *what = starts_archive(head) ? "an archive" : reader_for(head) ? "a trace" : NULL;
    stream_close(stream);
    return what;
}

/* Only `t9 import` may replace a database, and it asks for --force. */
static bool check_contents(const struct target *target, const struct command *command,
                           struct error *err)
{
    const char *input = input_held_by(target->name);
    if (input)
        return refuse(target, input, err);
    if (is_perf_map_path(target->name))
        return refuse(target, "a perf map", err);
    return command == &import_command || input_kind(target->name) != INPUT_DATABASE ||
           refuse(target, "a database", err);
}

static bool find_target(const char *path, struct target *target)
{
    bool is_stdout = outfile_is_stdout(path);
    target->name = is_stdout ? "standard output" : path;
    int failed = is_stdout ? fstat(STDOUT_FILENO, &target->status) : stat(path, &target->status);
    return !failed && S_ISREG(target->status.st_mode);
}

static bool check_destination(const char *path, const struct invocation *invocation,
                              const struct command *command, struct error *err)
{
    const struct arguments *arguments = &invocation->arguments;
    struct target target;
    if (!find_target(path, &target))
        return true;
    if (!check_named_files(&target, invocation, err))
        return false;
    return outfile_is_stdout(path) ||
           (check_contents(&target, command, err) &&
            check_directories(&target, &arguments->operands, err) &&
            check_directories(&target, &arguments->values[OPTION_BASELINE], err));
}

static bool stat_directory_of(const char *path, struct stat *status)
{
    struct buf directory = {0};
    buf_add(&directory, path, (size_t)(path_last_part(path) - path));
    buf_add_char(&directory, '.');
    bool found = stat(directory.data, status) == 0;
    buf_release(&directory);
    return found;
}

/* Whether one output would replace the other. Outputs to a stream just follow each other. */
static bool collide(const char *a, const char *b)
{
    struct target first, second;
    if (outfile_is_stream(a) && outfile_is_stream(b))
        return false;
    if (find_target(a, &first) && find_target(b, &second))
        return is_same_file(&first.status, &second.status);
    return a && b && text_equal(path_last_part(a), path_last_part(b)) &&
           stat_directory_of(a, &first.status) && stat_directory_of(b, &second.status) &&
           is_same_file(&first.status, &second.status);
}

bool check_overwrites(const struct invocation *invocation, const struct command *command,
                      struct error *err)
{
    VEC_EACH (destination, invocation->destinations) {
        if (!check_destination(destination->path, invocation, command, err))
            return false;
        for (const struct destination *earlier = invocation->destinations.items;
             earlier < destination; earlier++) {
            if (collide(earlier->path, destination->path))
                return FAIL(err, STATUS_USAGE, "two outputs go to %s; one would destroy the other",
                            earlier->path);
        }
    }
    return true;
}

bool check_new_or_forced(const char *path, const struct arguments *arguments, struct error *err)
{
    return outfile_is_stream(path) || access(path, F_OK) != 0 ||
           option_given(arguments, OPTION_FORCE) ||
           FAIL(err, STATUS_IO, "%s exists; add --force to replace it", path);
}

#include "commands/options.h"

#include "text/suggest.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

static const struct option_info options[OPTION_COUNT] = {
    [OPTION_FORMAT] = {"--format", NULL, "FORMAT", NULL},
    [OPTION_OUTPUT] = {"--output", "-o", "FILE",
                       "write to this file, which appears only once it is complete"},
    [OPTION_REPORT] = {"--report", NULL, "FORMAT=FILE",
                       "also write the output in this format to this file; repeatable"},
    [OPTION_FILE] = {"--file", "-f", "FILE", "read the SQL from this file"},
    [OPTION_PARAM] = {"--param", NULL, "NAME=VALUE",
                      "give the query's :NAME a number, a duration (5ms), a size (1MiB) or text; "
                      "put digits in single quotes to pass them as text; repeatable"},
    [OPTION_FROM] = {"--from", NULL, "TIME",
                     "leave out what came before this offset (3.8s) or RFC 3339 time"},
    [OPTION_TO] = {"--to", NULL, "TIME", "leave out what came after this offset or time"},
    [OPTION_PROCESS] = {"--process", NULL, "ID", "keep only the process with this process_id"},
    [OPTION_POLL] = {"--poll", NULL, "ID", "select the poll with this poll_id"},
    [OPTION_TASK] = {"--task", NULL, "ID",
                     "select the task with this task_id, or else with this id in the trace"},
    [OPTION_SPAN] =
        {"--span", NULL, "ID",
         "select the span with this span_id, or the slowest span with this NAME or FIELD=VALUE"},
    [OPTION_REQUEST] =
        {"--request", NULL, "ID",
         "select the request with this request_id, or the slowest request of this KIND"},
    [OPTION_AT] = {"--at", NULL, "TIME",
                   "select the moment at this offset (3.82s) or RFC 3339 time; with --task, select "
                   "that task's wait at that moment"},
    [OPTION_WORKER] = {"--worker", NULL, "ID", "select the worker with this worker_id"},
    [OPTION_SPAWN_LOC] =
        {"--spawn-loc", NULL, "PLACE",
         "select the tasks that were spawned here, such as http.rs, http.rs:40 or src/db/"},
    [OPTION_SPANS] = {"--span", NULL, "SPAN",
                      "select what ran inside spans with this span_id, name or FIELD=VALUE"},
    [OPTION_MIN_POLL] = {"--min-poll", NULL, "DURATION",
                         "select the polls that took at least this long"},
    [OPTION_SOURCE] = {"--source", NULL, "SOURCE",
                       "which stacks to use: calls, cpu, wall, blocked, task_dumps, allocations, "
                       "other or waiting; the default is the first of these that the input has"},
    [OPTION_EVENT] = {"--event", NULL, "NAME",
                      "use the samples of this event; the default is the commonest event"},
    [OPTION_WEIGHT] =
        {"--weight", NULL, "count|amount",
         "count the samples, or add up their time, bytes or periods; the default is amount for "
         "calls, blocked, allocations and samples whose periods may differ"},
    [OPTION_BOTTOM_UP] = {"--bottom-up", NULL, NULL,
                          "start from the functions that have self time"},
    [OPTION_BY_THREAD] = {"--by-thread", NULL, NULL, "show a separate tree for each thread"},
    [OPTION_FOCUS] = {"--focus", NULL, "REGEX",
                      "keep only the stacks in which a symbol, file or module matches; repeatable"},
    [OPTION_IGNORE] = {"--ignore", NULL, "REGEX",
                       "drop the stacks in which a symbol, file or module matches; repeatable"},
    [OPTION_HIDE] =
        {"--hide", NULL, "REGEX",
         "drop the frames that match, and give their time to their callers; repeatable"},
    [OPTION_ALL_FRAMES] = {"--all-frames", NULL, NULL,
                           "also show the inner frames of runtimes, interpreters and libraries"},
    [OPTION_NO_PLUMBING] =
        {"--no-plumbing", NULL, NULL,
         "hide the inner frames of runtimes, interpreters and libraries, as 't9 tree' does"},
    [OPTION_DEPTH] = {"--depth", NULL, "N", "show at most this many levels"},
    [OPTION_MIN_SHARE] = {"--min-share", NULL, "PERCENT",
                          "leave out nodes with a smaller share than this; the default is 1%"},
    [OPTION_ONLY] = {"--only", NULL, "A,B", "run only these analyzers"},
    [OPTION_SET] = {"--set", NULL, "NAME=VALUE",
                    "change a setting, such as long_polls.threshold=5ms; repeatable"},
    [OPTION_CONFIG] = {"--config", NULL, "FILE",
                       "read settings, rules and your own analyzers from this YAML file"},
    [OPTION_BINARY] = {"--binary", NULL, "FILE",
                       "take symbols from this program or library; repeatable"},
    [OPTION_SYSROOT] = {"--sysroot", NULL, "DIR",
                        "look for the recorded machine's files under this directory"},
    [OPTION_PERF_MAPS] = {"--perf-maps", NULL, "DIR",
                          "look for perf-PID.map files in this directory"},
    [OPTION_KALLSYMS] = {"--kallsyms", NULL, "FILE",
                         "take kernel symbols from this copy of /proc/kallsyms, which must be from "
                         "the same boot as the recording"},
    [OPTION_STACK_LAYOUT] = {"--stack-layout", NULL, "old|new",
                             "say which ghc-stack-profiler wrote the stacks: old is before 0.3"},
    [OPTION_SAMPLE] = {"--sample", NULL, "N", "read only N of the files, evenly spaced"},
    [OPTION_ORIGIN] = {"--origin", NULL, "FOLDER=URL",
                       "save the path FOLDER/a/b as URL/a/b, for local copies of remote files"},
    [OPTION_JOBS] = {"--jobs", NULL, "N",
                     "use at most N threads; the default is one for each core"},
    [OPTION_MAX_MEMORY] =
        {"--max-memory", NULL, "SIZE",
         "use at most this much memory, such as 2GiB, and keep the rest in temporary files; the "
         "default is 75% of the machine's or the cgroup's memory"},
    [OPTION_TEMP_DIR] = {"--temp-dir", NULL, "DIR",
                         "put temporary files here; the default is $TMPDIR, or else /var/tmp"},
    [OPTION_PID] = {"--pid", "-p", "PID",
                    "record this running process and its descendants; repeatable"},
    [OPTION_DURATION] =
        {"--duration", NULL, "DURATION",
         "stop recording after this long; by default it stops at Ctrl-C or when the program ends"},
    [OPTION_BY] =
        {"--by", NULL, "KEY",
         "group the hosts by this label, such as service or version, and compare the groups"},
    [OPTION_BASELINE] = {"--baseline", NULL, "INPUT",
                         "compare max_increase budgets with this trace, database, or JSON from "
                         "analyze or gate; repeatable"},
    [OPTION_INIT] = {"--init", NULL, NULL, "write a budgets file from healthy runs"},
    [OPTION_ALLOW_DAMAGED] =
        {"--allow-damaged", NULL, NULL,
         "if an input is cut short or corrupt, judge the part that can be read"},
    [OPTION_STRICT] = {"--strict", NULL, NULL, "fail if an input is cut short or corrupt"},
    [OPTION_FORCE] =
        {"--force", NULL, NULL,
         "replace the output file if it exists; with gate --init, also accept unhealthy runs"},
    [OPTION_VERBOSE] = {"--verbose", "-v", NULL, "show every row, and full call chains"},
    [OPTION_HELP] = {"--help", "-h", NULL, "show this help"},
};

static bool is_named_like_a_format(const char *name)
{
    return text_equal(name, "--json") || text_equal(name, "--html") || text_equal(name, "--csv");
}

bool option_find(const char *name, option_set accepted, enum option *found, struct error *err)
{
    struct suggestion suggestion = {.typed = name};
    bool is_for_others = false;
    for (*found = 0; *found < OPTION_COUNT; ++*found) {
        bool is_named =
            text_equal(options[*found].name, name) || text_equal(options[*found].short_name, name);
        if (!option_is_in(accepted, *found))
            is_for_others |= is_named;
        else if (is_named)
            return true;
        else
            suggestion_offer(&suggestion, options[*found].name);
    }
    if (is_for_others)
        return FAIL(err, STATUS_USAGE, "this command takes no %s", name);
    if (option_is_in(accepted, OPTION_FORMAT) && is_named_like_a_format(name))
        return FAIL(err, STATUS_USAGE, "unknown option '%s'; did you mean '--format %s'?", name,
                    name + 2);
    return suggestion_fail(&suggestion, "option", err);
}

/* A query may start with a "-- comment". */
bool looks_like_option(const char *word)
{
    return word[0] == '-' && word[1] && strcspn(word, " \n") >= strcspn(word, "=");
}

/* Leaves *argv at the last word that it used. */
static bool parse_option(struct arguments *arguments, char ***argv, option_set accepted,
                         struct error *err)
{
    const char *word = **argv;
    const char *equals = strchr(word, '=');
    char *name = mem_copy_text(word, strcspn(word, "="));
    enum option option;
    bool known = option_find(name, accepted, &option, err);
    mem_free(name);
    if (!known)
        return false;
    const char *value = equals ? equals + 1 : "";
    if (!options[option].value && equals)
        return FAIL(err, STATUS_USAGE, "%s takes no value", options[option].name);
    if (options[option].value && !equals && (*argv)[1])
        value = *++*argv;
    if (options[option].value && !*value)
        return FAIL(err, STATUS_USAGE, "%s needs %s after it", word, options[option].value);
    VEC_ADD(arguments->values[option], value);
    return true;
}

bool arguments_parse(struct arguments *arguments, char **argv, option_set accepted,
                     struct error *err)
{
    for (bool options_ended = false; *argv; argv++) {
        arguments->after_dashes += options_ended;
        if (!options_ended && text_equal(*argv, "--"))
            options_ended = true;
        else if (options_ended || !looks_like_option(*argv))
            VEC_ADD(arguments->operands, *argv);
        else if (!parse_option(arguments, &argv, accepted, err))
            return false;
    }
    return true;
}

void arguments_release(struct arguments *arguments)
{
    VEC_RELEASE(arguments->operands);
    for (enum option option = 0; option < OPTION_COUNT; option++)
        VEC_RELEASE(arguments->values[option]);
}

const struct option_info *option_info(enum option option)
{
    return &options[option];
}

const char *option_name(enum option option)
{
    return options[option].name;
}

const char *option_value(const struct arguments *arguments, enum option option)
{
    return option_given(arguments, option) ? *VEC_LAST(arguments->values[option]) : NULL;
}

const char *option_given_of(const struct arguments *arguments, option_set set)
{
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (option_is_in(set, option) && option_given(arguments, option))
            return options[option].name;
    }
    return NULL;
}

bool option_count(const struct arguments *arguments, enum option option, size_t *count,
                  struct error *err)
{
    const char *text = option_value(arguments, option);
    int64_t value;
    if (!text)
        return true;
    if (!integer_parse(text, &value) || value < 1)
        return FAIL(err, STATUS_USAGE, "%s: '%s' is not a whole number from 1 up",
                    options[option].name, text);
    *count = (size_t)value;
    return true;
}

bool option_blame(enum option option, struct error *err)
{
    return FAIL_IN(err, "%s", options[option].name);
}

char *option_split(enum option option, const char *text, const char **value, struct error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) {
        error_set(err, STATUS_USAGE, "%s needs %s, not '%s'", options[option].name,
                  options[option].value, text);
        return NULL;
    }
    *value = equals + 1;
    return mem_copy_text(text, (size_t)(equals - text));
}

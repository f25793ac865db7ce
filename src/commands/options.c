#include "commands/options.h"

#include "text/suggest.h"
#include "text/text.h"
#include "text/units.h"

#include <string.h>

static const struct option_info options[OPTION_COUNT] = {
    [OPTION_FORMAT] = {"--format", NULL, "FORMAT", NULL},
    [OPTION_OUTPUT] = {"--output", "-o", "FILE",
                       "write there; the file appears whole or not at all"},
    [OPTION_REPORT] = {"--report", NULL, "FORMAT=FILE", "also write this format there; repeatable"},
    [OPTION_FILE] = {"--file", "-f", "FILE", "read the query from a file"},
    [OPTION_PARAM] = {"--param", NULL, "NAME=VALUE",
                      "bind :NAME to a number, a duration in ns (5ms) or text; '42' in quotes is "
                      "text; repeatable"},
    [OPTION_FROM] = {"--from", NULL, "TIME",
                     "where the window starts: an offset (3.8s) or an RFC 3339 time"},
    [OPTION_TO] = {"--to", NULL, "TIME", "where the window ends"},
    [OPTION_PROCESS] = {"--process", NULL, "ID", "one process only, by its process_id"},
    [OPTION_POLL] = {"--poll", NULL, "ID", "a poll, by its poll_id"},
    [OPTION_TASK] = {"--task", NULL, "ID", "a task, by its task_id or else its recorded id"},
    [OPTION_SPAN] = {"--span", NULL, "ID",
                     "a span: its span_id, or a NAME or FIELD=VALUE for the slowest that has it"},
    [OPTION_REQUEST] = {"--request", NULL, "ID",
                        "a request: its request_id, or a KIND for the slowest of that kind"},
    [OPTION_AT] = {"--at", NULL, "TIME",
                   "a moment: an offset (3.82s) or an RFC 3339 time; with --task, its wait then"},
    [OPTION_WORKER] = {"--worker", NULL, "ID", "a worker, by its worker_id"},
    [OPTION_SPAWN_LOC] = {"--spawn-loc", NULL, "PLACE",
                          "tasks spawned there: http.rs, http.rs:40 or src/db/"},
    [OPTION_SPANS] = {"--span", NULL, "SPAN",
                      "inside spans with this span_id, name or FIELD=VALUE"},
    [OPTION_MIN_POLL] = {"--min-poll", NULL, "DURATION", "polls that took at least this long"},
    [OPTION_SOURCE] = {"--source", NULL, "SOURCE",
                       "calls, cpu, wall, blocked, task_dumps, allocations, other or waiting; by "
                       "default the first of these that the input has"},
    [OPTION_EVENT] = {"--event", NULL, "NAME", "samples of this event; by default the commonest"},
    [OPTION_WEIGHT] = {"--weight", NULL, "count|amount",
                       "count samples, or add up their time, bytes or periods; the amount by "
                       "default for calls, blocked, allocations and periods that may differ"},
    [OPTION_BOTTOM_UP] = {"--bottom-up", NULL, NULL,
                          "start from the functions that have self time"},
    [OPTION_BY_THREAD] = {"--by-thread", NULL, NULL, "a tree for each thread"},
    [OPTION_FOCUS] = {"--focus", NULL, "REGEX",
                      "keep only stacks with such a symbol, file or module; repeatable"},
    [OPTION_IGNORE] = {"--ignore", NULL, "REGEX", "drop stacks with one; repeatable"},
    [OPTION_HIDE] = {"--hide", NULL, "REGEX",
                     "drop such frames; their callers get their time; repeatable"},
    [OPTION_ALL_FRAMES] = {"--all-frames", NULL, NULL,
                           "do not fold runtime, interpreter and library plumbing"},
    [OPTION_NO_PLUMBING] = {"--no-plumbing", NULL, NULL,
                            "fold runtime, interpreter and library frames, as 't9 tree' does"},
    [OPTION_DEPTH] = {"--depth", NULL, "N", "show at most this many levels"},
    [OPTION_MIN_SHARE] = {"--min-share", NULL, "PERCENT", "leave out lighter nodes; 1% by default"},
    [OPTION_ONLY] = {"--only", NULL, "A,B", "run only these analyzers"},
    [OPTION_SET] = {"--set", NULL, "NAME=VALUE",
                    "change a setting, such as long_polls.threshold=5ms; repeatable"},
    [OPTION_CONFIG] = {"--config", NULL, "FILE",
                       "settings, own crates, frame rules, libraries and analyzers"},
    [OPTION_BINARY] = {"--binary", NULL, "FILE",
                       "a program or library to take symbols from; repeatable"},
    [OPTION_SYSROOT] = {"--sysroot", NULL, "DIR", "where the recorded machine's files are"},
    [OPTION_PERF_MAPS] = {"--perf-maps", NULL, "DIR", "where the perf-PID.map files are"},
    [OPTION_KALLSYMS] = {"--kallsyms", NULL, "FILE",
                         "a copy of /proc/kallsyms from the recording boot"},
    [OPTION_STACK_LAYOUT] = {"--stack-layout", NULL, "old|new",
                             "ghc-stack-profiler's layout: before 0.3, or since"},
    [OPTION_SAMPLE] = {"--sample", NULL, "N", "read only N evenly spaced files"},
    [OPTION_ORIGIN] = {"--origin", NULL, "FOLDER=URL",
                       "save paths below the folder as below the URL"},
    [OPTION_JOBS] = {"--jobs", NULL, "N",
                     "work on at most N threads; by default one for each core"},
    [OPTION_MAX_MEMORY] = {"--max-memory", NULL, "SIZE",
                           "keep what passes this, such as 2GiB, in temporary files; by default "
                           "75% of what there is"},
    [OPTION_TEMP_DIR] = {"--temp-dir", NULL, "DIR",
                         "where those go; by default $TMPDIR, or else /var/tmp"},
    [OPTION_PID] = {"--pid", "-p", "PID", "a running process, with its descendants; repeatable"},
    [OPTION_DURATION] = {"--duration", NULL, "DURATION",
                         "stop recording after this long; by default at Ctrl-C or when the program "
                         "ends"},
    [OPTION_BY] = {"--by", NULL, "KEY",
                   "compare groups of hosts: by service, version or a key of the metadata"},
    [OPTION_BASELINE] = {"--baseline", NULL, "INPUT",
                         "what max_increase compares with: a trace, a database, or JSON from "
                         "analyze or gate; repeatable"},
    [OPTION_INIT] = {"--init", NULL, NULL, "write a budgets file from healthy runs"},
    [OPTION_ALLOW_DAMAGED] = {"--allow-damaged", NULL, NULL,
                              "judge what can be read of cut or corrupt input"},
    [OPTION_STRICT] = {"--strict", NULL, NULL, "treat cut or corrupt input as an error"},
    [OPTION_FORCE] = {"--force", NULL, NULL,
                      "replace the file if it exists; in gate --init, also take unhealthy runs"},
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

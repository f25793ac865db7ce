/* The options of all commands. Each command says which it takes. They may stand anywhere. */
#pragma once

#include "base/error.h"
#include "containers/vec.h"

#include <stdint.h>

enum option {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_REPORT,
    OPTION_FILE,
    OPTION_PARAM,
    OPTION_FROM,
    OPTION_TO,
    OPTION_PROCESS,
    OPTION_POLL,
    OPTION_TASK,
    OPTION_SPAN,
    OPTION_REQUEST,
    OPTION_AT,
    OPTION_WORKER,
    OPTION_SPAWN_LOC,
    OPTION_SPANS, /* --span, where it picks every span that matches */
    OPTION_MIN_POLL,
    OPTION_SOURCE,
    OPTION_EVENT,
    OPTION_WEIGHT,
    OPTION_BOTTOM_UP,
    OPTION_BY_THREAD,
    OPTION_FOCUS,
    OPTION_IGNORE,
    OPTION_HIDE,
    OPTION_ALL_FRAMES,
    OPTION_NO_PLUMBING,
    OPTION_DEPTH,
    OPTION_MIN_SHARE,
    OPTION_ONLY,
    OPTION_SET,
    OPTION_CONFIG,
    OPTION_BINARY,
    OPTION_SYSROOT,
    OPTION_PERF_MAPS,
    OPTION_KALLSYMS,
    OPTION_STACK_LAYOUT,
    OPTION_SAMPLE,
    OPTION_ORIGIN,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    OPTION_TEMP_DIR,
    OPTION_PID,
    OPTION_DURATION,
    OPTION_BY,
    OPTION_BASELINE,
    OPTION_INIT,
    OPTION_ALLOW_DAMAGED,
    OPTION_STRICT,
    OPTION_FORCE,
    OPTION_VERBOSE,
    OPTION_HELP,
    OPTION_COUNT
};

typedef uint64_t option_set;
#define OPTION(name) ((option_set)1 << OPTION_##name)

static inline bool option_is_in(option_set set, enum option option)
{
    return set >> option & 1;
}

struct option_info {
    const char *name, *short_name;
    const char *value; /* what it takes, or NULL. Shells complete FILE, INPUT, DIR and this|that */
    const char *help;  /* NULL for --format, whose values are the command's */
};

const struct option_info *option_info(enum option option);

bool looks_like_option(const char *word);

/* Finds an option by its long or short name. */
bool option_find(const char *name, option_set accepted, enum option *found, struct error *err);

typedef VEC(const char *) words;

/* It borrows from argv. A zeroed one is empty. */
struct arguments {
    words operands;
    size_t after_dashes;        /* how many of those follow "--" */
    words values[OPTION_COUNT]; /* one for each time that the option was given */
};

bool arguments_parse(struct arguments *arguments, char **argv, option_set accepted,
                     struct error *err);
void arguments_release(struct arguments *arguments);

const char *option_name(enum option option);

/* The last value given, or NULL. */
const char *option_value(const struct arguments *arguments, enum option option);

static inline bool option_given(const struct arguments *arguments, enum option option)
{
    return arguments->values[option].count > 0;
}

/* The name of the first of the set that was given, or NULL. */
const char *option_given_of(const struct arguments *arguments, option_set set);

/* Parses a whole number from 1 up. Leaves *count alone if the option was not given. */
bool option_count(const struct arguments *arguments, enum option option, size_t *count,
                  struct error *err);

/* Puts the option's name in front of an error, and returns false. */
bool option_blame(enum option option, struct error *err);

/* Splits an option's NAME=VALUE. The caller frees the name. NULL on failure. */
char *option_split(enum option option, const char *text, const char **value, struct error *err);

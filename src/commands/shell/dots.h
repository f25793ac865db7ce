/* The shell's own commands, which start with a dot. */
#pragma once

#include "commands/shell/session.h"

struct dot {
    const char *name, *usage, *help;
    size_t least_words, most_words; /* after the name */

    /* `after` ends with NULL. Without a function, it is `command` on the loaded trace. */
    bool (*run)(struct session *session, const char **after, struct error *err);
    const struct command *command;
};

/* Ends with a NULL name. */
extern const struct dot dots[];

bool dot_run(struct session *session, const char *line, struct error *err);

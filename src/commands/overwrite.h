/*
 * Refuses a destination where writing would destroy something that t9 cannot make again. That is
 * any file that the command reads, any other trace, perf map or database, and another output of the
 * same command.
 */
#pragma once

#include "commands/command.h"

/* Call it once the config is loaded. A refusal is a usage error. */
bool check_overwrites(const struct invocation *invocation, const struct command *command,
                      struct error *err);

/* For a command that replaces a file only under --force. */
bool check_new_or_forced(const char *path, const struct arguments *arguments, struct error *err);

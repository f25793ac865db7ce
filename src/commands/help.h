/* What --help and --version print. */
#pragma once

#include "commands/command.h"

void help_add_overview(struct buf *out);
void help_add_command(struct buf *out, const struct command *command);
void help_add_version(struct buf *out);

/* What the option does in this command, on one line. */
void help_add_meaning(struct buf *out, enum option option, const struct command *command);

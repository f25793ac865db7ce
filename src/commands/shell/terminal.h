/* The shell on a terminal: editing, history, completion and Ctrl-C. */
#pragma once

#include "commands/shell/session.h"

/* Runs what is typed, until Ctrl-D or .quit. Errors are printed, and end nothing. */
void terminal_converse(struct session *session);

/* Refuses a destination where writing would destroy something that t9 cannot make again. */
#pragma once

#include "commands/command.h"

/* Call it once the config is loaded. A refusal is a usage error. */
bool check_overwrites(const struct invocation *invocation, const struct command *command,
                      struct error *err);

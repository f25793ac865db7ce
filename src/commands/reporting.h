/* What the commands that print a report share. */
#pragma once

#include "commands/command.h"

/* Writes the report to every destination. */
bool write_report(const struct invocation *invocation, const struct report *report,
                  struct error *err);

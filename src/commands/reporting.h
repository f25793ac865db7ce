/* What the commands that print a report share. */
#pragma once

#include "commands/command.h"
#include "page/pictures.h"

/* Writes the report to every destination. Only a page uses `pictures`. */
bool write_report(const struct invocation *invocation, const struct report *report,
                  struct pictures *pictures, struct error *err);

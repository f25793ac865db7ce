/* The kernel's functions, from a saved /proc/kallsyms or a System.map. */
#pragma once

#include "symbols/ranges.h"

/* A function of a loadable module has that as its module, such as "[ext4]". */
bool kallsyms_read(struct ranges *functions, const char *path, struct error *err);

/* Going back to an archive that is a file: for --sample, a fleet's runs, and perf maps. */
#pragma once

#include "containers/buf.h"
#include "load/discover.h"

/* Puts its members in the place of each archive that can be read twice. Keeps path order. */
void list_members(found_files *files);

/* Fills an empty buffer. False unless the path is that of a member, which is whole. */
bool read_member(const char *path, struct buf *contents);

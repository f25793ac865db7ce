/* Reads an archive file a second time, for --sample, a fleet's runs and perf maps. */
#pragma once

#include "containers/buf.h"
#include "load/discover.h"

/* Replaces each archive that can be read twice with its members, and keeps path order. */
void list_members(found_files *files);

/* Fills an empty buffer. False unless the path names a member that is whole. */
bool read_member(const char *path, struct buf *contents);

/* For choosing among an archive's members before any is read: --sample, and a fleet's runs. */
#pragma once

#include "load/discover.h"

/* Puts its members in the place of each archive that can be read twice. Keeps path order. */
void list_members(found_files *files);

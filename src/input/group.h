/* Decides which files are one run of a program. */
#pragma once

#include "model/capture.h"

/*
 * Merges the recording's captures until each is a whole process, and orders them
 * by content. Captures with no events come last.
 */
void group_into_processes(struct recording *recording);

/* Decides which files are one run of a program. */
#pragma once

#include "model/capture.h"

/*
 * Merges the recording's captures until each is a whole process, and orders them
 * by content. Captures with no events come last.
 *
 * In a sample, a process ends wherever a file may have been skipped. Then nothing
 * that a later stage does can reach across the gap.
 */
void group_into_processes(struct recording *recording, bool is_sample);

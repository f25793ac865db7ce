/*
 * Decides which files are one run of a program.
 *
 * Segments are one process if they share a boot id, from their metadata or their S3 path, or else
 * if they are numbered consecutively in one directory. Neither sign is unique. So a segment starts
 * another process if it names another service or host, if it repeats a number, if time runs
 * backwards or jumps, or if lineage.h shows a restart. Any other file is a process of its own, or
 * one for each pid in it.
 */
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

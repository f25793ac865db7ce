/* One cause in many processes is one finding. */
#pragma once

#include "analysis/report.h"

/*
 * Merges the causes that have one service and one identity, which must come worst first. The first
 * tells the story, and each effect is told once.
 */
void causes_merge_across_processes(struct report *report);

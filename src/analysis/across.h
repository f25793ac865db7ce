/*
 * One cause in many processes is one finding. The process's name, the runtime, the cause and the
 * place must agree, but task ids and the directory of the build need not. The finding describes the
 * worst process, and ranks by the time that they lost together.
 */
#pragma once

#include "analysis/report.h"

/*
 * Merges the causes that have one service and one identity, which must come worst first. The first
 * tells the story, and each effect is told once.
 */
void causes_merge_across_processes(struct report *report);

/* Summarizes batches in child processes, so that one that fails takes no other with it. */
#pragma once

#include "fleet/summary.h"
#include "threads/budget.h"

/*
 * Merges each of the plan's batches into `db`, thread_limit() at a time. The children share
 * the budget with the parent. Call it while no other thread runs.
 */
bool summarize_plan(struct plan *plan, const struct summary_settings *settings, size_t budget,
                    sqlite3 *db, struct error *err);

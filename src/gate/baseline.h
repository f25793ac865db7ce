/*
 * Baselines that are the JSON of an earlier `t9 analyze` or `t9 gate`. A gate's JSON has each
 * budget's value in each run. That of `t9 analyze` has each metric once, for all runs and programs
 * together and with no selector. One that does not say how it was measured is trusted.
 */
#pragma once

#include "gate/result.h"

/*
 * Adds to the baseline_runs of each result that has a max_increase. `json` is the file's contents.
 * Fails if it was not measured under the gate's conditions.
 */
bool baseline_add_json(struct gate *gate, const char *path, const char *json, bool allows_damage,
                       struct error *err);

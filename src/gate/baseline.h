/* Baselines that are the JSON of an earlier `t9 analyze` or `t9 gate`. */
#pragma once

#include "gate/result.h"

/*
 * Adds to the baseline_runs of each result that has a max_increase. `json` is the file's contents.
 * Fails if it was not measured under the gate's conditions.
 */
bool baseline_add_json(struct gate *gate, const char *path, const char *json, bool allows_damage,
                       struct error *err);

/* Takes budgets' values from a view. Not being able to is no error: it is noted in the result. */
#pragma once

#include "gate/meter.h"
#include "gate/result.h"

/*
 * Sets each result's value, pooled over the processes. It also sets the runs that are needed, and
 * the gate's metrics.
 */
bool measure_gate(struct meter *meter, struct gate *gate);

/* Adds to the baseline_runs of each result that has a max_increase. */
bool measure_baseline(struct meter *meter, struct gate *gate);

/* Finds the offenders of a result that is broken. */
bool measure_offenders(struct meter *meter, struct result *result);

/* Runs every analyzer on the whole view. The report is the meter's, and NULL on failure. */
const struct report *measure_findings(struct meter *meter);

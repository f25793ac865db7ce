/* Proposes budgets from healthy runs. */
#pragma once

#include "gate/measure.h"

/* Fails if the runs have a critical finding, or a poll that never ends. */
bool propose_check_health(struct meter *meter);

/* Appends a commented budgets file. `is_healthy` says that the check above has passed. */
bool propose_budgets(struct meter *meter, bool is_healthy, struct buf *out);

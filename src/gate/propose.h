/* Proposes budgets from healthy runs. */
#pragma once

#include "gate/measure.h"

/* Appends a commented budgets file. */
bool propose_budgets(struct meter *meter, struct buf *out);

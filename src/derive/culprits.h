/* Who kept whom waiting. Call these in this order. */
#pragma once

#include "derive/tracks.h"

/* stalls.c: fills stalls and stall_polls. */
void find_stalls(struct model *model, const struct tracks *tracks);

/* culprits.c: fills delay_causes and polls.inflicted_ns. */
void find_culprits(struct model *model, const struct tracks *tracks);

/* One worker's lane of a timeline. */
#pragma once

#include "page/detail.h"

/* `texts` numbers the strings that lanes refer to, from 1. */
void lane_add_json(struct buf *out, const struct model *model, const struct track *track,
                   const struct detail *detail, struct interner *texts);

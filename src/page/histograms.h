/* Poll times and scheduling delays, counted in bins of equal width on a log scale. */
#pragma once

#include "containers/buf.h"
#include "model/model.h"

/* Adds the member "histograms". */
void histograms_add_json(struct buf *out, const struct model *model);

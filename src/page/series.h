/* The charts under a timeline's lanes: queue depths, live tasks, the heap, or samples. */
#pragma once

#include "containers/buf.h"
#include "page/axis.h"

/* Adds the member "series". */
void series_add_json(struct buf *out, const struct model *model, const struct axis *axis);

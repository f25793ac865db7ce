/* What the segments of spans tell about the spans. It needs only rows, so it suits old databases.
 */
#pragma once

#include "model/model.h"

/* Fills in enclosing_id, end_task_id and was_dropped. */
void relate_spans(struct model *model);

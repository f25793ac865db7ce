/* Relates spans by their segments. It needs only rows, so it works on old databases too. */
#pragma once

#include "model/model.h"

/* Fills in enclosing_id, end_task_id and was_dropped. */
void relate_spans(struct model *model);

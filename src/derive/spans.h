/* Pairs span events into spans and their segments. */
#pragma once

#include "model/capture.h"

/* One process's span events, with the model's worker and task ids. */
struct span_log {
    row_id process_id;
    VEC(struct span_event) events;
};

/* Uses the log up. Of the model it reads only the polls' times and ids, and adds no string. */
void pair_spans(struct model *model, struct span_log *log);

/* Pairs span events into spans and their segments. */
#pragma once

#include "model/capture.h"

/* What is added to a process's recorded ids to make them unique. The first's is zero. */
struct id_shift {
    int32_t worker;
    int64_t task;
};

/* One process's span events. */
struct span_log {
    row_id process_id;
    struct id_shift shift;
    struct log events;
};

/* Uses the log up. Of the model it reads only the polls' times and ids, and adds no string. */
void pair_spans(struct model *model, struct span_log *log);

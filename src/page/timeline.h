/* A timeline for each process, in a size that does not grow with the trace. */
#pragma once

#include "analysis/report.h"
#include "model/model.h"
#include "page/teller.h"

/* Adds the members "timelines" and "processes". */
void timelines_add_json(struct buf *out, const struct model *model, const struct report *report,
                        int64_t long_poll_ns, const poll_flags *wanted);

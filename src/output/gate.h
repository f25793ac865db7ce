/* The outcome of a gate, in each format. */
#pragma once

#include "gate/result.h"
#include "output/format.h"

/* gate.c */
void gate_add_text(struct buf *out, const struct gate *gate, struct style style);
void gate_add_markdown(struct buf *out, const struct gate *gate);

/* "2 failed, 1 warned, 4 passed; 3 runs judged". */
void gate_add_tally(struct buf *out, const struct gate *gate);

/* What an offender did, and where. */
void offender_add(struct buf *out, const struct offender *offender);

/* json.c */
void gate_add_json(struct buf *out, const struct gate *gate);

/* ci.c */
void gate_add_junit(struct buf *out, const struct gate *gate);
void gate_add_github(struct buf *out, const struct gate *gate);

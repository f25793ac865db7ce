/* Turns what the readers captured into the tables that queries see. */
#pragma once

#include "derive/knowledge.h"
#include "derive/select.h"
#include "model/capture.h"

/* Fills the model's base tables from captures that are whole processes. Uses the captures up. */
void derive_tables(struct model *model, struct recording *recording, struct knowledge *knowledge);

/* Redoes all that depends on the frame rules, as for a saved database under another config. */
void derive_reclassify(struct model *model, struct knowledge *knowledge);

/* Applies a selection and fills the rollup tables. `unread` is as in struct read_options. */
bool derive_selection(struct model *model, const struct selection *selection, unsigned unread,
                      struct error *err);

/* Fills the rollup tables with nothing left out. */
void derive_rollups(struct model *model);

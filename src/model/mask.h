/* For pictures and trees, which take their names from the model and not from a query. */
#pragma once

#include "model/model.h"

/*
 * Masks the secrets in the names of processes, threads, frames and the like. No query may follow.
 * Fields, arguments and metadata are left: whatever shows those calls secrets_mask().
 */
void model_mask_names(struct model *model);

/* What every model that derive/ makes is like, and what later stages therefore take for granted. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* For base tables that came from elsewhere. The error names the first row at fault. */
bool model_check(const struct model *model, struct error *err);

/* What every model that derive/ makes is like, and what later stages therefore take for granted. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* For tables restored from that format version. The error names the first row at fault. */
bool model_check(const struct model *model, int version, struct error *err);

/* Checks the invariants of a model, which derive/ guarantees and later stages rely on. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* For tables restored from that format version. The error names the first row at fault. */
bool model_check(const struct model *model, int version, struct error *err);

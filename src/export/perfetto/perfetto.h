/* The model as a Perfetto timeline. */
#pragma once

#include "base/error.h"
#include "model/model.h"

#include <stdio.h>

/* A usage error if the timeline would be empty. */
bool perfetto_check(const struct model *model, struct error *err);

/* The caller checks the stream for errors. The model gains strings, but no row changes meaning. */
void perfetto_write(FILE *stream, struct model *model);

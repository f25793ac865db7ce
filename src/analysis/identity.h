/* What makes two findings the same, in any process, on any machine and in any run. */
#pragma once

#include "analysis/report.h"

/*
 * Appends the text for `finding->identity`: the runtime, and the cause key or else the rule and the
 * place. It has no id, no time and no path of one machine. It leaves out the service too, so that a
 * caller can compare two builds that have different names.
 */
void finding_add_identity(struct buf *out, const struct finding *finding);

/* The name of the span that it is about, or NULL. */
const char *finding_span_name(const struct finding *finding);

/* Whether text is perf script's, and which fields its headers have. */
#pragma once

#include "readers/perf/syntax.h"

/* False if the start of a file shows no sign of perf. The layout is then perf's default. */
bool layout_survey(struct bytes head, struct layout *layout);

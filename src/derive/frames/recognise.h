/* Applies what is known of libraries to a model. */
#pragma once

#include "derive/frames/libraries.h"

/*
 * Fills `stack_roles`, and marks helper tasks, routes and the spans of connections. The stacks must
 * be blamed, and `wait_stacks` must have its reasons.
 */
void recognise_libraries(struct model *model, struct frame_rules *rules,
                         struct libraries *libraries);

/* routes.c: names the routes of spans, as part of recognise_libraries(). */
void name_routes(struct model *model, const struct libraries *libraries);

/* Uses stacks to tell what each wait was for. */
#pragma once

#include "derive/frames/rules.h"

/*
 * Marks echo polls, and gives each wait that has task dumps a row in `wait_stacks`. Call it once,
 * with the stacks blamed.
 */
void attach_task_dumps(struct model *model, struct frame_rules *rules);

/* Sets the reason of every row of `wait_stacks` from its stack. */
void name_wait_reasons(struct model *model, struct frame_rules *rules);

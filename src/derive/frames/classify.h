/* Applies the frame rules, once for each distinct frame and stack. */
#pragma once

#include "derive/frames/rules.h"

/* Sets frames' kind, owner and language. */
void classify_frames(struct model *model, struct frame_rules *rules);

/* Sets all that a stack blames. Frames must be classified. */
void blame_stacks(struct model *model, struct frame_rules *rules);

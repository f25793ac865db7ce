/* What t9 knows about code, from its built-in files and a config. A zeroed struct is empty. */
#pragma once

#include "derive/frames/libraries.h"
#include "derive/waiting/thresholds.h"

struct knowledge {
    struct frame_rules rules;
    struct libraries libraries;
    struct thresholds thresholds;
};

static inline bool knowledge_is_customized(const struct knowledge *knowledge)
{
    return frame_rules_are_customized(&knowledge->rules) || knowledge->libraries.is_customized;
}

static inline void knowledge_release(struct knowledge *knowledge)
{
    frame_rules_release(&knowledge->rules);
    libraries_release(&knowledge->libraries);
}

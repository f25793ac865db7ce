/* The settings of analyzers/waits.yaml that the engine reads. That file says what each means. */
#pragma once

#include "text/yaml.h"

#define THRESHOLDS(X)                                                                              \
    X(least) X(share) X(fewest) X(outlier) X(spread) X(stuck) X(stuck_ratio) X(senders)

/* Values are in nanoseconds, percent or plain numbers. In a zeroed struct, none is given. */
struct thresholds {
#define X(name) double name;
    THRESHOLDS(X)
#undef X
    unsigned given;               /* a bit for each */
    const struct yaml *by_design; /* a config's `slow_by_design`, or NULL */
};

/* A name that the engine does not read is ignored. */
void thresholds_set(struct thresholds *thresholds, const char *name, double value);

/* Returns the thresholds with defaults for those that are not given. `given` may be NULL. */
struct thresholds thresholds_complete(const struct thresholds *given);

/* Whether a config says that this `kind` or `line` is slow by design. `text` may be NULL. */
bool is_by_design(const struct thresholds *thresholds, const char *key, const char *text);

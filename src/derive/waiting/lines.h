/* Gives each await that another task or thread ended a cause, and the line that it is judged with.
 */
#pragma once

#include "derive/waiting/study.h"

struct judged {
    int64_t start_ns, site; /* for sorting */
    const struct await *await;
    enum wait_cause_kind cause;
    bool is_shared;
};

typedef VEC(struct judged) judged_list;
typedef SLICE(const struct judged) judged_slice;

/* In the order of their sites, and then of time. */
judged_list judge_awaits(const struct study *study);

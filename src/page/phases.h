/* What a task did between two times: it ran, was ready, or waited. */
#pragma once

#include "derive/waiting/histories.h"

/* Echo polls do not split a wait. */
struct phase {
    int64_t start_ns, end_ns;
    enum path_state state;
    const struct poll *poll; /* that ran, or that followed; NULL if there is none */
    row_id stack_id;
    label reason;
    enum woken_by woken_by; /* of a wait that ended */
    bool is_endless;        /* the trace does not show its end */
};

typedef VEC(struct phase) phases;

struct task_stretch {
    const struct task *task;
    int64_t start_ns, end_ns;
};

/* How many polls start in it, which is what listing its phases costs. */
size_t stretch_polls(const struct histories *histories, struct task_stretch stretch);

/* Replaces the list with the phases that overlap the stretch, whole and in order. */
void phases_list(phases *list, const struct histories *histories, struct task_stretch stretch);

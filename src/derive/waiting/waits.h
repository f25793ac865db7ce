/* Writes out the `waits` table, for queries. t9's own analyses read awaits instead. */
#pragma once

#include "derive/waiting/roles.h"

/* A call that may yet turn out to be in a queue. */
struct listed_call {
    int64_t wait_id;
    uint32_t site;
};

/* The caller sets the first four fields, and zeroes the rest. */
struct wait_listing {
    struct model *model;
    const struct histories *histories;
    struct roles *roles;
    bool writes_rows;    /* otherwise only the model's `wait_lengths` and `wait_marks` */
    VEC(uint32_t) sites; /* for each row */
    VEC(struct listed_call) marked_calls;
    int64_t spare_ids; /* taken by tasks that have no polls to number their wait by */
};

/* The awaits are all of the task's, with their roles and requests. */
void list_waits_of(struct wait_listing *listing, const struct task *task, const await_list *awaits);

/* Call it once the roles are final. */
void finish_listing(struct wait_listing *listing);

/*
 * A request runs from one idle wait to the next, or from a task's spawn to its end where tasks come
 * and go. An outermost span names the request that it lies in, and makes one where there is none.
 */
#pragma once

#include "derive/waiting/roles.h"

/* Requests are numbered by 1 + their index in the model, with 0 for none. */
struct task_requests {
    uint32_t first, count; /* its own, by index */
    uint32_t adopter;      /* the request that spawned it and waited for it */
    uint32_t elder_child;  /* the task that the same request adopted before it */
};

struct cutter {
    struct model *model;
    struct roles *roles;
    const struct sites *sites;
    const struct family *family;
    const struct histories *histories;
    const struct selection *selection;
    struct task_requests *tasks; /* by the task's index */
    /* These describe the task that is being cut. */
    const struct task *task;
    await_list *awaits;
    size_t awaits_passed, polls_passed;
    VEC(const struct span *) spans; /* those that may name a request */
    value_list idle_starts, markers, spawns;
};

void cutter_init(struct cutter *cutter, struct model *model, struct roles *roles,
                 const struct selection *selection);
void cutter_release(struct cutter *cutter);

/* Adds a task's requests to the model, and marks its awaits. Cut its parent first. */
void cut_requests(struct cutter *cutter, const struct task *task, await_list *awaits);

/* Adds a request for each outermost span that no task is known to have run. */
void add_taskless_requests(struct cutter *cutter);

/* Whether the selection keeps a wait that is in no request. */
static inline bool is_stray_selected(const struct cutter *cutter, const struct await *await)
{
    const struct selection *selection = cutter->selection;
    return !selection->span && !selection->kind &&
           selection_keeps(selection, cutter->histories, await->task->process_id, await->task,
                           await->start_ns, END_NS(await));
}

static inline struct request *request_numbered(const struct model *model, uint32_t number)
{
    return number ? &model->requests.items[number - 1] : NULL;
}

static inline uint32_t request_number(const struct model *model, const struct request *request)
{
    return request ? (uint32_t)(request - model->requests.items) + 1 : 0;
}

static inline struct task_requests *requests_of(const struct cutter *cutter,
                                                const struct task *task)
{
    return &cutter->tasks[task - cutter->model->tasks.items];
}

/* Makes a request of a span. If the span is unfinished, that includes the wait it was left in. */
struct request request_of_span(const struct histories *histories, const struct span *span);

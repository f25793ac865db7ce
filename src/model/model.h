/*
 * The model: every table, as an array of row structs. Rows refer to each other by
 * id, never by position, so that selection can drop rows and a saved database can
 * be loaded as it is.
 *
 * Tables are in process order, and within a process in time order; parks, actives
 * and gaps by worker first. A table whose first column is its id is in id order.
 */
#pragma once

#include "base/error.h"
#include "containers/id_map.h"
#include "model/rows.h"

enum table_id {
#define X(table, row) TABLE_##table,
    BASE_TABLES(X) ROLLUP_TABLES(X) TABLE_COUNT
#undef X
};

struct thresholds;

/* A wait whose start and end were both seen, in far less room than a row of `waits`. */
struct wait_length {
    int64_t start_ns, dur_ns;
    str_id spawn_loc;
    int32_t worker_id; /* of the poll before it */
};

typedef VEC(struct wait_length) wait_lengths;

/* All that a critical path needs of a row of `waits`. */
enum wait_mark {
    WAIT_FOR_WORK = 1, /* idle, outside any request */
    WAIT_IN_QUEUE = 2,
    WAIT_IS_TOLD = 4, /* it has a stack or a reason, which wait_story() gives */
};

typedef VEC(uint8_t) wait_marks; /* by wait id */

/* A zeroed model is empty. */
struct model {
    struct strings strings;
    struct interner field_sets;          /* see span_fields.h */
    struct id_map asides[ASIDE_COUNT];   /* the cells of a rare column, by their rows' ids */
    const struct thresholds *thresholds; /* by which its waits are judged; NULL for the defaults */
    wait_lengths *wait_lengths;          /* unless it is NULL, each selection fills it anew */
    wait_marks *wait_marks;              /* the same */
#define X(table, row) VEC(struct row) table;
    BASE_TABLES(X)
    ROLLUP_TABLES(X)
#undef X
};

void model_release(struct model *model);

static inline const char *model_text(const struct model *model, str_id id)
{
    return strings_get(&model->strings, id);
}

static inline str_id model_string(struct model *model, const char *string)
{
    return strings_add(&model->strings, string);
}

/* Whether its tasks are threads, as under the Linux scheduler or in a JVM. */
static inline bool runs_threads(const struct process *process)
{
    return process->shares_workers == 1 || process->polls_inferred == 1;
}

bool model_has_threads(const struct model *model);

/* Lookups by id. They give NULL for a row that is not there. */

struct worker *model_worker(const struct model *model, int32_t worker_id);
struct task *model_task(const struct model *model, int64_t task_id);

/* The id that people know a task by. */
int64_t model_recorded_task_id(const struct model *model, int64_t task_id);

/* Turns a recorded id into a task_id, unless it is one. Fails if several tasks have that id. */
bool model_resolve_task_id(const struct model *model, int64_t *id, struct error *err);

/* For the lookups below, once a selection has dropped rows. */
void *model_search(const struct model *model, enum table_id table, row_id id);

/* Ids that count from 1 are positions, unless rows were dropped, which the last row shows. */
#define FIND_SERIAL(model, table, id)                                                              \
    (!(id) ? NULL                                                                                  \
     : (id) <= (model)->table.count && VEC_LAST((model)->table)->id == (model)->table.count        \
         ? &(model)->table.items[(id)-1]                                                           \
         : model_search(model, TABLE_##table, id))

static inline struct process *model_process(const struct model *model, row_id process_id)
{
    return FIND_SERIAL(model, processes, process_id);
}

/* Whether the process's scheduler can stop a task that has not yielded. */
static inline bool is_preemptive(const struct model *model, row_id process_id)
{
    return model_process(model, process_id)->preemptive == 1;
}

/* Whether the process's workers are CPUs that other processes run on too. */
static inline bool shares_workers(const struct model *model, row_id process_id)
{
    return model_process(model, process_id)->shares_workers == 1;
}

static inline bool frame_is_system(const struct frame *frame)
{
    return frame->kind == KIND_KERNEL || frame->kind == KIND_LIBC;
}

static inline struct poll *model_poll(const struct model *model, row_id poll_id)
{
    return FIND_SERIAL(model, polls, poll_id);
}

/* The column polls.why_stack_id. */
static inline row_id model_poll_stack(const struct model *model, const struct poll *poll)
{
    return id_map_get(&model->asides[ASIDE_why_stack_id], poll->poll_id);
}

static inline struct span *model_span(const struct model *model, row_id span_id)
{
    return FIND_SERIAL(model, spans, span_id);
}

static inline struct stack *model_stack(const struct model *model, row_id stack_id)
{
    return FIND_SERIAL(model, stacks, stack_id);
}

static inline struct frame *model_frame(const struct model *model, row_id frame_id)
{
    return FIND_SERIAL(model, frames, frame_id);
}

/* NULL if no library's rule or primitive is known for the stack. */
const struct stack_role *model_stack_role(const struct model *model, row_id stack_id);

/* The poll that kept this one waiting for a worker, or NULL. */
const struct poll *model_delaying_poll(const struct model *model, const struct poll *poll);

/* The row of `stack_frames` for a stack's leaf, or NULL if the stack has no frames. */
const struct stack_frame *model_leaf_link(const struct model *model, row_id stack_id);

/* The row for the frame that called this one, or NULL. */
static inline const struct stack_frame *model_outer_link(const struct model *model,
                                                         const struct stack_frame *link)
{
    bool has_caller = link != VEC_LAST(model->stack_frames) && link[1].stack_id == link->stack_id;
    return has_caller ? link + 1 : NULL;
}

/* Visits a stack's rows of `stack_frames`, from the leaf outward. */
#define EACH_LINK(link, model, stack_id)                                                           \
    for (const struct stack_frame *link = model_leaf_link(model, stack_id); link;                  \
         link = model_outer_link(model, link))

/* Whether the process recorded the feature. A process id of 0 stands for any process. */
bool model_has_recorded(const struct model *model, row_id process_id, const char *feature);

/* The name of a worker's runtime, or 0. */
str_id model_runtime(const struct model *model, int32_t worker_id);

/* How to record the feature, or NULL if that is not known. */
const char *model_remedy(const struct model *model, const char *feature);

/* Whether the task counts as live. Blocking jobs do not: they have an end but no start. */
static inline bool task_is_counted(const struct task *task)
{
    return task->spawn_loc || task->spawn_ns != NULL_INT;
}

/* How much of [start, end) lies in [from, to). */
static inline int64_t overlap_ns(int64_t start, int64_t end, int64_t from, int64_t to)
{
    return MAX(MIN(end, to) - MAX(start, from), 0);
}

#define END_NS(row) ((row)->start_ns + (row)->dur_ns)

/* How tasks are related: which are alike, who spawned each, and which spans each was in. */
#pragma once

#include "derive/waiting/histories.h"
#include "derive/waiting/thresholds.h"

/* The tasks of one program that have one name, or else one spawn location. They are peers. */
struct task_class {
    str_id name;
    int64_t first_end_ns, last_spawn_ns; /* among the tasks whose whole life was seen */
    bool has_spans;
    bool has_markers; /* they start a helper beside each request */
};

/* Tasks and spans are numbered by 1 + their index, with 0 for none. */
struct relatives {
    uint32_t class_index;
    uint32_t parent;
    uint32_t spawns_end; /* where its children end in `spawns`, after those of the task before */
    uint32_t first_span;
};

struct spawn {
    int64_t ts_ns;
    bool is_marker;
};

struct family {
    const struct model *model;
    const struct histories *histories;
    VEC(struct task_class) classes;
    struct relatives *relatives; /* by the task's index */
    row_id *programs;            /* by the process's index: see program_of() */
    struct spawn *spawns;
    uint32_t *next_span; /* by the span's index: the next one of its task */
    bool *is_rare;       /* by span: its name is too rare to be a kind of request */
    bool *is_session;    /* by span: it holds requests, and is not one itself */
};

/* Call it first, while no other thread reads the strings. */
void add_class_names(struct model *model);

void family_init(struct family *family, const struct histories *histories,
                 const struct thresholds *thresholds);
void family_release(struct family *family);

static inline struct relatives *relatives_of(const struct family *family, const struct task *task)
{
    return &family->relatives[task - family->model->tasks.items];
}

/* Under the Linux scheduler, processes of one name are one program. Returns the first's id. */
static inline row_id program_of(const struct family *family, row_id process_id)
{
    return family
        ->programs[model_process(family->model, process_id) - family->model->processes.items];
}

static inline const struct task_class *class_of(const struct family *family,
                                                const struct task *task)
{
    return &family->classes.items[relatives_of(family, task)->class_index];
}

/* The task that spawned this one, or NULL. */
static inline const struct task *parent_of(const struct family *family, const struct task *task)
{
    return task_numbered(family->histories, relatives_of(family, task)->parent);
}

/* Whether a task of the class started after another had ended, which a pool's workers don't. */
static inline bool come_and_go(const struct task_class *peers)
{
    return peers->last_spawn_ns > peers->first_end_ns;
}

/* The span after `span` in its task, or NULL. */
static inline const struct span *span_after(const struct family *family, const struct span *span)
{
    uint32_t number = family->next_span[span - family->model->spans.items];
    return number ? &family->model->spans.items[number - 1] : NULL;
}

static inline const struct span *first_span_of(const struct family *family, const struct task *task)
{
    uint32_t number = relatives_of(family, task)->first_span;
    return number ? &family->model->spans.items[number - 1] : NULL;
}

/* The task that a span counts for is the one that ended it. */
static inline int64_t task_of_span(const struct span *span)
{
    return span->end_task_id != NULL_INT ? span->end_task_id : span->task_id;
}

static inline bool span_is_unfinished(const struct span *span)
{
    return span->dur_ns == NULL_INT || span->is_open == 1 || span->was_dropped == 1;
}

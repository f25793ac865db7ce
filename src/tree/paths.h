/* Samples, allocations or calls as one thing: call paths, each with the weight of its last step. */
#pragma once

#include "text/units.h"
#include "tree/activity.h"

enum path_source {
    PATHS_DEFAULT, /* the first of the others that the model has */
    PATHS_CALLS,
    PATHS_CPU,
    PATHS_WALL,
    PATHS_BLOCKED,
    PATHS_TASK_DUMPS,
    PATHS_ALLOCATIONS,
    PATHS_OTHER,
    PATHS_WAITING, /* never the default; scope_narrow_paths() makes its samples */
};

/* The names of the sources from PATHS_CALLS on, ending with NULL. */
extern const char *const path_source_names[];

/* What a source's paths are made of, such as "CPU samples". */
const char *path_source_noun(enum path_source source);

/* The source's name in the `recorded` table, or NULL. */
const char *path_source_feature(enum path_source source);

struct path_step {
    const struct frame *frame;
    const struct frame *site; /* the place in the caller, or NULL */
};

struct path {
    row_id thread_id;
    row_id stack_id;          /* 0 for calls */
    struct activity activity; /* of its first sample under by_task; else its process_id is 0 */
    int64_t weight, count;
    VEC(struct path_step) steps; /* from the root */
};

struct path_query {
    enum path_source source;
    const char *event; /* NULL for the one with the most samples */
    bool by_thread;    /* else thread_id is 0 */
    bool by_task;      /* samples of different workers or tasks stay apart */
    bool weighs_count; /* a path's weight is its count, whatever the unit */
    enum unit unit;    /* of the weights; path_query_resolve() sets it */
};

/* Where a runtime gives each wait's stack and no context switches, the waits stand for those. */
void add_waits_as_switches(struct model *model);

/* Settles the source and the event. It is a usage error if that leaves nothing. */
bool path_query_resolve(struct path_query *query, const struct model *model, struct error *err);

/* Whether a resolved query reads the sample. */
bool path_query_takes(const struct path_query *query, const struct model *model,
                      const struct sample *sample);

/* What a sample that the query takes weighs, in the query's unit. */
int64_t path_query_weight(const struct path_query *query, const struct model *model,
                          const struct sample *sample);

/* Whether the query's weights count its event, such as cycles, rather than samples. */
bool path_query_has_periods(const struct path_query *query, const struct model *model);

/* Whether the query's samples stand for periods that differ, so that counts would mislead. */
bool path_query_needs_weights(const struct path_query *query, const struct model *model);

/* The visitor may change the path. */
typedef void path_visitor(struct path *path, void *context);
void paths_visit(const struct model *model, const struct path_query *query, path_visitor *visit,
                 void *context);

/* What the files that fill a timeline's rows share. */
#pragma once

#include "containers/map.h"
#include "derive/tracks.h"
#include "export/perfetto/nesting.h"
#include "model/table.h"

/* The order of a process's rows. Each section has room for those that it numbers. */
enum section {
    SECTION_PAUSES,
    SECTION_WORKERS,
    SECTION_OUTSIDE_WAKES,
    SECTION_THREADS,
    SECTION_SPANS,
    SECTION_EVENTS,
    SECTION_COUNTERS,
};
enum { SECTION_SIZE = 1 << 24 };

/* Perfetto drops slices past a depth that depends on its version. Deeper calls get a new row. */
enum { DEEPEST_ROW = 250 };

struct exporter {
    struct model *model;
    struct timeline_writer timeline;
    struct event_writer *events;
    struct tracks workers;
    uint32_t *wakes;          /* see wakes.h */
    uint32_t *first_segments; /* by poll: 1 + the index of a span's segment in it, or 0 */
    uint32_t *next_segments;  /* the same, by segment */
    struct map waker_tracks;  /* by group and worker */
    bool has_recorded_ids;    /* some task has an id besides its task_id */
    struct map short_locations, stack_texts; /* strings, by string and by stack */
    struct buf text;

    /* These describe the process at hand. */
    const struct process *process;
    uint32_t group;
    const char *worker_word;
};

static inline const char *text_of(const struct exporter *exporter, str_id id)
{
    return model_text(exporter->model, id);
}

static inline const char *label_text(const char *const *names, label code)
{
    return code ? names[code - 1] : NULL;
}

/* The scratch text, emptied. */
static inline struct buf *fresh_text(struct exporter *exporter)
{
    buf_truncate(&exporter->text, 0);
    return &exporter->text;
}

/* exporter.c */

/* Where a process's rows start, in a table whose first row has its process's id at `ids`. */
size_t first_row_of(row_id process_id, const row_id *ids, size_t count, size_t size);

/* Loops over the rows of the process at hand. */
#define EACH_OF_PROCESS(row, exporter, table)                                                      \
    EACH_WITH_ID(row, (exporter)->model->table, (exporter)->process->process_id)
#define EACH_WITH_ID(row, vec, id)                                                                 \
    VEC_EACH_FROM (row, vec,                                                                       \
                   first_row_of(id, &(vec).items->process_id, (vec).count, VEC_ITEM_SIZE(vec)))    \
        if (row->process_id != (id))                                                               \
            break;                                                                                 \
        else

struct timeline_row *row_named(struct exporter *exporter, enum section section, uint32_t place,
                               const char *name);

/* The worker's row, or with a suffix, the row of that name right below it. */
struct timeline_row *worker_row(struct exporter *exporter, int32_t worker_id, const char *suffix);
struct timeline_row *thread_row(struct exporter *exporter, row_id thread_id, const char *suffix);

/* workers.c */
void chain_segments(struct exporter *exporter);
void export_workers(struct exporter *exporter);

/* stacks.c */
void make_stack_texts(struct exporter *exporter);
void export_calls(struct exporter *exporter);
void export_samples(struct exporter *exporter);

/* A task_id is the key of t9's tables. Where people know the task by another id, that follows. */
static inline void describe_task(struct exporter *exporter, const char *name,
                                 const char *recorded_name, int64_t task_id)
{
    int64_t recorded_id =
        exporter->has_recorded_ids ? model_recorded_task_id(exporter->model, task_id) : task_id;
    events_number(exporter->events, name, task_id);
    if (recorded_id != task_id)
        events_number(exporter->events, recorded_name, recorded_id);
}

/*
 * Where the time of a stretch went. Whatever happened at one line is one row, with many bars. Under
 * a task's wait are the rows of the tasks that held it up, and under a span are those inside it.
 */
#pragma once

#include "analysis/story.h"
#include "containers/intern.h"
#include "page/phases.h"

enum { WATERFALL_SLOTS = 512 };

struct waterfall_row {
    uint32_t parent;      /* 1 + an index, or 0 */
    str_id name;          /* a span's */
    struct phase longest; /* its state is 0 for a span */
    int64_t task_id;      /* of the longest; NULL_INT in the task's own rows */
    row_id span_id;       /* the same */
    bool has_other_tasks, is_shown;
    int64_t total_ns, count;
    uint64_t slots[WATERFALL_SLOTS / 64]; /* a bit for each part of the stretch that it touches */
};

struct own_wait {
    int64_t start_ns, end_ns;
    uint32_t row;
};

/* Start with the first three. */
struct waterfall {
    const struct model *model;
    int64_t start_ns, end_ns;
    VEC(struct waterfall_row) rows; /* each after its parent */
    struct interner keys;
    VEC(struct own_wait) waits;
    size_t steps; /* how much work it was */
};

void waterfall_add_spans(struct waterfall *waterfall, const struct span *outermost);
void waterfall_add_phases(struct waterfall *waterfall, const phases *own);

/* Adds the phases, and then the model's `critical_paths`, which must be this stretch's path. */
void waterfall_add_holders(struct waterfall *waterfall);

/* Sets `is_shown` in the rows that took most time. */
void waterfall_choose_rows(struct waterfall *waterfall);

/* The story of a row's longest part. `task_id` is that of the stretch. */
struct subject waterfall_lead(const struct waterfall_row *row, const struct process *process,
                              int64_t task_id);

/* Pairs of the first slot of a bar and its length. */
void waterfall_add_bars(struct buf *out, const struct waterfall_row *row);

void waterfall_release(struct waterfall *waterfall);

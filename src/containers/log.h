/*
 * Events that are written once, in any order, and then read once, in time order. Rows never
 * move: joining two logs joins their lists of sorted runs, and reading merges those runs. Memory
 * is given back as they are read, so a log and the table that it becomes are never both whole.
 */
#pragma once

#include "containers/merge.h"

struct slab;

/* Where logs get their memory. Thousands of small ones can share it. A zeroed one is empty. */
struct log_store {
    struct slab *slab;
    size_t used;
};

/* A row is a struct that starts with its time, an int64_t. Set `store`, and zero the rest. */
struct log {
    struct log_store *store;
    size_t count;
    VEC(struct merge_run) runs; /* the last is open, and really ends at `next` */
    char *next, *limit;         /* the room that is left */
    int64_t last_ns;
};

/* For log_add(). */
void log_start_run(struct log *log, size_t size);

/* Room for a row, which the caller fills. */
static inline void *log_add(struct log *log, int64_t ts_ns, size_t size)
{
    if (log->next == log->limit || ts_ns < log->last_ns)
        log_start_run(log, size);
    log->last_ns = ts_ns;
    log->count++;
    log->next += size;
    return log->next - size;
}

/* Appends a struct, given as its time and then designated initializers. */
#define LOG_PUSH(log, type, ts, ...)                                                               \
    (*(type *)log_add(&(log), ts, sizeof(type)) = (type){.ts_ns = ts, __VA_ARGS__})

/* Moves the rows of `from` to the end of `to`. */
void log_absorb(struct log *to, struct log *from);

/* Visits the rows in no particular order. The visitor must not change a row's time. */
void log_visit(struct log *log, size_t size, void (*visit)(void *row, void *context),
               void *context);

/* Empties the log into a started merge, which the caller reads to its end and then releases. */
struct merge log_read(struct log *log, size_t size);

void log_release(struct log *log);
void log_store_release(struct log_store *store);

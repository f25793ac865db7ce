/*
 * What a reader makes of a file: one process's events, unsorted and unpaired, with
 * ids as they were recorded. The captures of a process are merged, and derive/
 * turns the result into rows of the model.
 */
#pragma once

#include "base/error.h"
#include "containers/buf.h"
#include "containers/intern.h"
#include "containers/log.h"
#include "containers/map.h"
#include "model/lane.h"
#include "model/span_fields.h"

#include <stdatomic.h>

enum feature {
    FEATURE_POLLS,
    FEATURE_PARKS,
    FEATURE_CPU_TIME,
    FEATURE_KERNEL_WAIT,
    FEATURE_WAKES,
    FEATURE_RUNTIME_DELAYS,
    FEATURE_TASKS,
    FEATURE_TASK_ENDS, /* a task that ended would be seen to */
    FEATURE_GLOBAL_QUEUE,
    FEATURE_LOCAL_QUEUE,
    FEATURE_CPU_SAMPLES,
    FEATURE_SCHED_SAMPLES,
    FEATURE_SYMBOLS,
    FEATURE_SPANS,
    FEATURE_TASK_DUMPS,
    FEATURE_ALLOCATIONS,
    FEATURE_FREES,
    FEATURE_RESOURCES,
    FEATURE_ACCEPT_QUEUES,
    FEATURE_CALLS,
    FEATURE_GC_PAUSES,
    FEATURE_WALL_SAMPLES,
    FEATURE_OTHER_SAMPLES, /* of a profiler's events that are not CPU time */
    FEATURE_WAITS,         /* with no polls: see `polls_inferred` */
    FEATURE_SHORT_WAITS,   /* of those, enough to tell one request from the next */
    FEATURE_COUNT
};

/* Ends with NULL. */
extern const char *const feature_names[];

/* How a format's runtime behaves. Each is the column of that name in `processes`. */
struct traits {
    const char *runtime_kind;
    bool preemptive, parks_inferred, own_queues, workers_drive_io, has_spawn_locs, logs_per_worker;
    bool shares_workers, polls_inferred;
};

struct capture;

/* What later stages need to know about a file format. */
struct format {
    const char *name;
    struct traits traits;
    const char *remedies[FEATURE_COUNT];     /* how to record each feature, if the recorder can */
    void (*settle)(struct capture *capture); /* NULL, or called once a process's files are merged */
};

struct task_event {
    int64_t ts_ns, task_id;
    str_id spawn_loc;
    bool is_spawn;    /* else its end */
    uint16_t spawner; /* of a spawn: 1 + the worker that it was made on, or 0 */
};

/* With own_queues: a new task that was put in another worker's queue than its spawner's. */
struct task_placement {
    int64_t task_id;
    int32_t worker_id;
};

/* If a task has several names, the last is kept. */
struct task_name {
    int64_t task_id; /* not NULL_INT */
    str_id name;
    bool is_internal; /* see the column of `tasks` */
};

/* See capture_reuse_task_id(). */
struct reused_id {
    int64_t task_id, recorded_id;
};

struct raw_sample {
    int64_t ts_ns, task_id, weight;
    uint32_t tid;      /* 0 if unknown */
    uint32_t chain_id; /* from recording_add_chain(); 0 if empty */
    int32_t worker_id;
    str_id thread_name, event;
    label source;
    label thread_state;
};

/* Under the Linux scheduler, a wake's `waker_task_id` for a thread of another process. */
static inline int64_t foreign_waker(uint32_t tid)
{
    return -(int64_t)tid;
}

static inline bool is_foreign_waker(const struct process *process, int64_t waker_task_id)
{
    return waker_task_id < 0 && waker_task_id != NULL_INT && process->shares_workers == 1;
}

/* For a recorder that takes a stack as a task begins to wait, or as another wakes it. */
struct raw_wait_stack {
    int64_t ts_ns; /* after the start of the poll before the wait, and at most that of the next */
    int64_t task_id;
    uint32_t chain_id, waker_chain_id; /* either may be 0; two of one wait are put together */
    label reason;                      /* REASON_SYSCALL if the recorder says so, else 0 */
};

/* For a recorder that writes each wait whole. Its format's `settle` makes polls of these. */
struct timed_wait {
    int64_t start_ns, end_ns, task_id;
    int64_t waker_task_id; /* NULL_INT if unknown */
    uint32_t chain_id;
    str_id stop_reason; /* 0 for no wait, but a time in which the task lived */
};

#define ENDED_BY_TIME_OR_IO 0         /* as a waker */
#define STILL_WAITING (INT64_MAX - 1) /* as an end. The start is then when it was seen */
#define STILL_IN_DEADLOCK INT64_MAX

struct raw_work_stack {
    int64_t start_ns, dur_ns, task_id;
    uint32_t chain_id;
    label occasion;
};

enum span_event_kind {
    SPAN_PARENT_OF_NEXT, /* comes just before an enter that names a parent */
    SPAN_ENTER_IN_TASK,
    SPAN_ENTER_ON_WORKER,
    SPAN_EXIT,
    SPAN_EXIT_AFTER_POLLS, /* the span was entered once for many polls, and ran for `active_ns` */
    SPAN_CLOSE,
};

enum { SPAN_KIND_BITS = 32 - INTERNED_ID_BITS };

struct span_event {
    int64_t ts_ns, span_id;
    union { /* by kind */
        int64_t task_id;
        int64_t worker_id; /* NULL_SMALL if unknown */
        int64_t active_ns; /* NULL_INT if unknown */
    };
    uint32_t site;                         /* of an enter; see span_fields.h */
    uint32_t field_set : INTERNED_ID_BITS; /* see span_fields.h */
    uint32_t kind : SPAN_KIND_BITS;
};

struct heap_event {
    int64_t ts_ns, size_bytes;
    uint64_t address;
    int64_t allocated_ns; /* of a free: when the block was allocated. NULL_INT for an allocation */
    int64_t weight_bytes; /* what it stands for, if the recorder says; else 0 */
    uint32_t tid, chain_id;
};

/* One function at a place in the code. Whatever is not known is 0. */
struct symbol {
    uint64_t key; /* what call chains hold: the address itself, or one from capture_frame_key() */
    uint64_t address;
    str_id name, module, file, language, origin, flags;
    int32_t line, col, function_line, inline_depth;
};

/* List them depth first, thread by thread: a caller, then each callee with all that it calls. */
struct raw_call {
    int64_t start_ns, dur_ns;          /* dur_ns is NULL_INT if it never returned */
    uint64_t frame_key, call_site_key; /* the second is 0 if unknown */
    uint32_t tid;
    uint32_t parent;     /* 1 + the caller's index in `calls`, or 0 */
    str_id args, result; /* JSON */
    bool start_is_inferred;
};

struct raw_thread {
    uint32_t tid, parent_tid;
    str_id name;
};

struct runtime_member {
    str_id runtime;
    int32_t recorded_id;
};

/* Events are missing from after start_ns until end_ns. Where the two are equal, from just after. */
struct loss {
    int64_t start_ns, end_ns;
};

enum { ORIGIN_OF_PATH, ORIGIN_PARTS = 7 };

/* Where a file stands in a series of rotated segments. */
struct segment_name {
    str_id boot_id; /* files that share one may be one process */
    str_id series;  /* else, files of one series with consecutive numbers may */
    int64_t number;
    int64_t opens_ns, closes_ns; /* since 1970, if each file opens as the last one closes */
    str_id origin[ORIGIN_PARTS]; /* names of its service and host; 0 where unknown */
};

static inline bool origins_differ(const struct segment_name *a, const struct segment_name *b)
{
    for (size_t part = 0; part < ORIGIN_PARTS; part++) {
        if (a->origin[part] && b->origin[part] && a->origin[part] != b->origin[part])
            return true;
    }
    return false;
}

/* X(vector, its item) for each list that merging concatenates. */
#define CAPTURE_LISTS(X)                                                                           \
    X(inputs, input)                                                                               \
    X(losses, loss)                                                                                \
    X(problems, problem)                                                                           \
    X(metadata, metadata)                                                                          \
    X(event_types, event_type)                                                                     \
    X(members, runtime_member)                                                                     \
    X(task_events, task_event)                                                                     \
    X(task_placements, task_placement)                                                             \
    X(task_names, task_name)                                                                       \
    X(reused_ids, reused_id)                                                                       \
    X(gc_pauses, gc_pause)                                                                         \
    X(samples, raw_sample)                                                                         \
    X(wait_stacks, raw_wait_stack)                                                                 \
    X(timed_waits, timed_wait)                                                                     \
    X(work_stacks, raw_work_stack)                                                                 \
    X(symbols, symbol)                                                                             \
    X(calls, raw_call)                                                                             \
    X(threads, raw_thread)                                                                         \
    X(heap_events, heap_event)                                                                     \
    X(counters, counter)                                                                           \
    X(events, event)

struct capture {
    const struct format *format;
    struct strings *strings; /* the model's */
    struct segment_name segment;
    uint64_t fingerprint;   /* of its first event: copies of one file share it */
    struct process process; /* start_ns is NULL_INT until there is an event */
    int64_t bytes_per_allocation_sample;
    _Atomic uint32_t features; /* a bit for each enum feature */

    struct interner frame_keys; /* see capture_frame_key() */
    VEC(struct lane) lanes;
    struct map lane_numbers; /* recorded id to 1 + index */
    struct log wakes;        /* of struct wake */
    struct log span_events;  /* of struct span_event */
#define X(list, item) VEC(struct item) list;
    CAPTURE_LISTS(X) /* a problem's input_id is its index in `inputs` */
#undef X
};

/* Data that is costly to keep, and that many analyses do not need. */
enum optional_data { OPTIONAL_WAKES, OPTIONAL_SPAN_FIELDS, OPTIONAL_WAITS };

/* Ends with NULL. */
extern const char *const optional_data_names[];

/* What the user said about reading. Any may be NULL or empty. */
struct read_options {
    const char *const *binaries; /* to use for the recorded files of the same name */
    size_t binary_count;
    const char *sysroot, *perf_map_directory, *kallsyms;
    const char *stack_layout; /* "old" or "new", for a GHC log that does not show which */
    unsigned unread;          /* a bit for each enum optional_data that need not be kept */
    bool notes_worker_starts; /* in each input, which only a fleet needs */

    /* Reads a file that lies beside a recording in an archive. The loader sets it. */
    bool (*read_member)(const char *path, struct buf *contents);
};

/* All that was read, from every file. */
struct recording {
    struct strings *strings;     /* the model's */
    struct interner chains;      /* call chains: arrays of uint64_t keys, leaf first */
    struct interner *field_sets; /* the model's */
    struct read_options options;
    struct log_store log_store;
    struct map parts_read; /* for files that may overlap: the hash of a part to its file's path */
    VEC(struct capture *) captures;
};

static inline bool recording_keeps(const struct recording *recording, enum optional_data data)
{
    return !(recording->options.unread >> data & 1);
}

/* The recording owns the capture. */
struct capture *recording_add_capture(struct recording *recording, const struct format *format,
                                      const char *path);
void recording_release(struct recording *recording);

/* Appends `from`, a later part of the same process, to `to`, and leaves it empty. */
void capture_absorb(struct capture *to, struct capture *from);
void capture_free(struct capture *capture);

/*
 * For formats whose frames are not known by their address alone: the key of a frame with
 * these contents. Its own `key` is ignored. Captures that use this cannot be merged.
 */
uint64_t capture_frame_key(struct capture *capture, struct symbol symbol);

static inline uint32_t recording_add_chain(struct recording *recording, const uint64_t *keys,
                                           size_t count)
{
    return interner_add(&recording->chains, count ? (const void *)keys : "", count * sizeof *keys);
}

/* The first spare id is above any that a runtime counts up to, and is exact in JavaScript. */
#define FIRST_SPARE_TASK_ID INT64_C(1000000000000000)

/*
 * For a task that takes over the id of an earlier one: the id to give its events, while
 * `tasks.recorded_id` shows the recorded one. Captures that use this cannot be merged.
 */
int64_t capture_reuse_task_id(struct capture *capture, int64_t recorded_id);

/* Adding a lane moves the others. */
struct lane *capture_lane(struct capture *capture, int32_t recorded_id);

/* Events are missing between those so far and those to come, so nothing may be paired across. */
void capture_note_loss(struct capture *capture);

/* `byte_offset` may be NULL_INT. */
void capture_add_problem(struct capture *capture, const char *kind, int64_t count,
                         int64_t byte_offset, const char *format, ...) PRINTF_LIKE(5, 6);

static inline void capture_note_time(struct capture *capture, int64_t ts_ns)
{
    struct process *process = &capture->process;
    if (process->start_ns == NULL_INT || ts_ns < process->start_ns)
        process->start_ns = ts_ns;
    process->end_ns = MAX(process->end_ns, ts_ns);
}

static inline bool capture_has(const struct capture *capture, enum feature feature)
{
    return atomic_load_explicit(&capture->features, memory_order_relaxed) >> feature & 1;
}

/* Two threads may call it at once. */
static inline void capture_note_feature(struct capture *capture, enum feature feature)
{
    if (!capture_has(capture, feature))
        capture->features |= 1U << feature;
}

/*
 * What the parts of the reader share. A trace is a series of generations, each about a second
 * long, with its own strings and stacks and with batches of events from each thread (an M).
 * One generation at a time is gathered, put in order, and replayed into the capture.
 */
#pragma once

#include "containers/buf.h"
#include "readers/reader.h"

enum tag {
    TAG_BATCH = 1,
    TAG_STACKS,
    TAG_STACK,
    TAG_STRINGS,
    TAG_STRING,
    TAG_SAMPLES,
    TAG_SAMPLE,
    TAG_FREQUENCY,
    TAG_PROCS_CHANGE,
    TAG_PROC_START,
    TAG_PROC_STOP,
    TAG_PROC_STEAL,
    TAG_PROC_STATUS,
    TAG_CREATE,
    TAG_CREATE_IN_SYSCALL,
    TAG_START,
    TAG_DESTROY,
    TAG_DESTROY_IN_SYSCALL,
    TAG_STOP,
    TAG_BLOCK,
    TAG_UNBLOCK,
    TAG_SYSCALL_BEGIN,
    TAG_SYSCALL_END,
    TAG_SYSCALL_END_BLOCKED,
    TAG_STATUS,
    TAG_PAUSE_BEGIN,
    TAG_PAUSE_END,
    TAG_GC_ACTIVE,
    TAG_GC_BEGIN,
    TAG_GC_END,
    TAG_SWEEP_ACTIVE,
    TAG_SWEEP_BEGIN,
    TAG_SWEEP_END,
    TAG_ASSIST_ACTIVE,
    TAG_ASSIST_BEGIN,
    TAG_ASSIST_END,
    TAG_HEAP_ALLOC,
    TAG_HEAP_GOAL,
    TAG_LABEL,
    TAG_TASK_BEGIN,
    TAG_TASK_END,
    TAG_REGION_BEGIN,
    TAG_REGION_END,
    TAG_LOG,
    TAG_SWITCH,
    TAG_SWITCH_DESTROY,
    TAG_CREATE_BLOCKED,
    TAG_STATUS_WITH_STACK,
    TAG_EXPERIMENTAL_BATCH,
    TAG_SYNC,
    TAG_CLOCKS,
    TAG_END_OF_GENERATION,
    TAG_FIRST_EXPERIMENT = 128, /* GODEBUG=traceallocfree=1 */
};

/* The statuses have the format's own numbers. */
enum proc_status { PROC_RUNNING = 1, PROC_IDLE, PROC_SYSCALL, PROC_ABANDONED };
enum goroutine_status { GO_RUNNABLE = 1, GO_RUNNING, GO_SYSCALL, GO_WAITING };

enum { MOST_ARGUMENTS = 4, MOST_FRAMES = 128, MOST_PROCS = UINT16_MAX - 1 };

/* Ids are given out in order, so no program gets this far. */
#define MOST_GOROUTINES (UINT64_C(1) << 42)

struct event_kind {
    const char *name;
    uint8_t numbers; /* how many follow the tag, counting the time. 0 if it is no thread's event */
};

/* By tag. */
extern const struct event_kind event_kinds[UINT8_MAX + 1];

struct go_event {
    int64_t ts_ns; /* as stamped */
    uint64_t args[MOST_ARGUMENTS];
    uint8_t tag;
};

struct batch {
    uint64_t thread_id, ticks;
    size_t start, length; /* in its generation's bytes */
    uint32_t next;        /* 1 + the index of its thread's next batch, or 0 */
};

struct go_stack {
    uint32_t chain_id;
    str_id entry; /* the outermost function, outside the runtime if any is; 0 in too deep a stack */
    str_id spawn_loc; /* if a goroutine is started here */
    bool is_runtimes; /* every frame is in package runtime */
    bool runs_timer, is_in_poller;
};

/* Why a generation has no more batches. */
enum ending { ENDS_WHOLE = 1, ENDS_WITH_FILE, ENDS_IN_BATCH, ENDS_IN_NONSENSE };

struct generation {
    uint64_t number;
    int64_t offset;     /* in the file */
    enum ending ending; /* 0 until it is gathered */
    struct buf bytes;
    VEC(struct batch) batches;
    struct map strings;       /* id to str_id */
    struct map stack_numbers; /* id to 1 + index */
    VEC(struct go_stack) stacks;
    bool has_frequency, has_strings;
};

/* Where a P or a goroutine stands among its own events. Counting restarts in each generation. */
struct sequence {
    uint64_t generation, count;
};

struct proc {
    struct sequence sequence;
    enum proc_status status; /* 0 until it is seen */
    bool is_removed;         /* by lowering GOMAXPROCS */
    uint32_t runner;         /* the goroutine whose run is open on it */
    int32_t worker_id;       /* a P that is removed and comes back is a new worker */
};

struct goroutine {
    int64_t id; /* of its task */
    uint64_t recorded_id;
    struct sequence sequence;
    enum goroutine_status status;
    uint32_t proc; /* that of its open run, or 0 */
    str_id spawn_loc, stop_reason;
    size_t wait_row; /* 1 + the index in `wait_stacks` of the wait that it is in, or 0 */
    int64_t run_ns, syscall_ns, pause_ns; /* when its latest of each began */
    int64_t assist_ns;                    /* NULL_INT unless it is helping the collector */
    str_id pause_reason;                  /* 0 unless it is stopping the world */
    uint32_t syscall_chain_id, assist_chain_id;
    uint32_t region; /* the innermost that it is in */
    str_id name;
    bool is_named_for_good;
    bool is_born_waiting; /* until its first run, whose delay is then not since its spawn */
    int64_t woken_ns;
};

struct region {
    uint64_t task;
    uint32_t outer;    /* the one that it began in */
    uint32_t namesake; /* the one that an end would have matched before this began */
    bool is_overtaken; /* one around it has ended */
};

struct go_thread {
    uint32_t proc, goroutine;
    uint32_t next_batch; /* 1 + an index in this generation's */
    struct cursor events;
    uint64_t ticks;
    struct go_event next;
};

/* Strings that are needed for many events. */
struct names {
    str_id finished, syscall, yield, preempted, suspended, coroutine, sleep, network;
    str_id heap_live, heap_goal;
};

/* Ps, goroutines and regions are referred to by 1 + their index, with 0 for none. */
struct go_reading {
    struct recording *recording;
    struct capture *capture;
    struct names names;
    struct generation generation;
    double ns_per_tick;
    int64_t start_ns, now_ns; /* of the first event, and of the one at hand */
    bool has_events;
    VEC(struct go_thread) threads;
    struct map thread_numbers;
    VEC(struct proc) procs;
    uint64_t first_proc_count, proc_count; /* GOMAXPROCS */
    int64_t procs_added_ns;
    int32_t spare_worker_id;
    VEC(struct goroutine) goroutines;
    VEC(uint32_t) free_goroutines;
    struct map goroutine_numbers;
    struct map ended_callbacks; /* the ids that a later call from C may take again */
    VEC(struct region) regions;
    struct map open_regions; /* by goroutine, task and name: the latest to begin */
    int64_t misplaced_ends;
    struct map task_sites, task_owners;  /* of the user's tasks that are open, by id */
    int64_t event_counts[UINT8_MAX + 1]; /* by tag */
    int64_t malformed;
    struct buf scratch;
};

/*
 * wire.c: replays generations, and notes how the trace ends. It skips those that another file had.
 * True if it stopped after such a gap, with the next generation left in `reading`.
 */
bool read_generations(struct stream *stream, struct go_reading *reading, bool marks_ends);

/* tables.c */
void read_tables(struct go_reading *reading);
void read_samples(struct go_reading *reading);
struct go_stack find_stack(const struct go_reading *reading, uint64_t id);

/* NULL_INT if it is out of range. */
int64_t time_of(const struct go_reading *reading, uint64_t ticks);

/* order.c. False if some events could not be decoded or put in order. */
bool replay_events(struct go_reading *reading);

/* Asking for a new thread moves the others. */
struct go_thread *find_thread(struct go_reading *reading, uint64_t id);

/* A replay_ function gives false for an event that contradicts those before it. */

/* procs.c */
bool replay_proc_event(struct go_reading *reading, struct go_thread *thread,
                       const struct go_event *event);
void add_mark(struct go_reading *reading, uint32_t proc, struct mark mark);
void abandon_proc(struct go_reading *reading, struct go_thread *thread);

/* goroutines.c */
bool replay_goroutine_event(struct go_reading *reading, struct go_thread *thread,
                            const struct go_event *event);

/* runs.c */
void begin_run(struct go_reading *reading, struct goroutine *goroutine, uint32_t proc,
               int64_t ts_ns);
void end_run(struct go_reading *reading, struct goroutine *goroutine, str_id reason);
void begin_wait(struct go_reading *reading, struct goroutine *goroutine, int64_t ts_ns,
                uint32_t chain_id);
void end_wait(struct go_reading *reading, struct goroutine *goroutine,
              const struct goroutine *waker, uint32_t waker_chain_id);
void add_work_stack(struct go_reading *reading, const struct goroutine *goroutine,
                    enum occasion occasion, int64_t start_ns, uint32_t chain_id);
void leave_for_syscall(struct go_reading *reading, struct goroutine *goroutine);
void end_open_runs(struct go_reading *reading, bool is_whole);

/* annotations.c */
bool replay_annotation(struct go_reading *reading, struct goroutine *goroutine,
                       const struct go_event *event);

/* collector.c. `goroutine` may be NULL. */
void replay_collector_event(struct go_reading *reading, struct goroutine *goroutine,
                            const struct go_event *event);

static inline struct cursor batch_contents(const struct generation *generation,
                                           const struct batch *batch)
{
    const uint8_t *bytes = (const uint8_t *)generation->bytes.data;
    return cursor_over((struct bytes){bytes + batch->start, batch->length});
}

/* 0 for the empty string, and for one that a cut file lacks. */
static inline str_id string_of(const struct go_reading *reading, uint64_t id)
{
    return map_get(&reading->generation.strings, id);
}

static inline struct proc *proc_at(const struct go_reading *reading, uint64_t number)
{
    return number - 1 < reading->procs.count ? &reading->procs.items[number - 1] : NULL;
}

/* NULL_SMALL for no P. */
static inline int32_t worker_of(const struct go_reading *reading, uint64_t proc)
{
    const struct proc *found = proc_at(reading, proc);
    return found && found->status ? found->worker_id : NULL_SMALL;
}

static inline struct goroutine *goroutine_at(const struct go_reading *reading, uint32_t number)
{
    return number ? &reading->goroutines.items[number - 1] : NULL;
}

static inline struct goroutine *find_goroutine(const struct go_reading *reading, uint64_t id)
{
    return goroutine_at(reading, map_get(&reading->goroutine_numbers, id));
}

static inline uint32_t goroutine_number(const struct go_reading *reading,
                                        const struct goroutine *goroutine)
{
    return (uint32_t)(goroutine - reading->goroutines.items) + 1;
}

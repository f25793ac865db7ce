/*
 * What the parts of the reader share. Each capability flushes its events in blocks of
 * its own, so a log is far from time order. It is read in two passes: the first keeps
 * definitions and a short step for each event whose meaning depends on others, and the
 * second replays the steps in time order.
 */
#pragma once

#include "containers/buf.h"
#include "readers/reader.h"

enum tag {
    TAG_CREATE_THREAD = 0,
    TAG_RUN = 1,
    TAG_STOP = 2,
    TAG_RUNNABLE = 3,
    TAG_MIGRATE = 4,
    TAG_WAKEUP = 8,
    TAG_GC_START = 9,
    TAG_GC_END = 10,
    TAG_REQUEST_SEQUENTIAL_GC = 11,
    TAG_REQUEST_PARALLEL_GC = 12,
    TAG_CREATE_SPARK_THREAD = 15,
    TAG_LOG_MESSAGE = 16,
    TAG_BLOCK = 18,
    TAG_USER_MESSAGE = 19,
    TAG_RUNTIME_VERSION = 29,
    TAG_ARGUMENTS = 30,
    TAG_PID = 32,
    TAG_WALL_CLOCK = 43,
    TAG_THREAD_LABEL = 44,
    TAG_CREATE_CAPABILITY = 45,
    TAG_HEAP_ALLOCATED = 49,
    TAG_HEAP_SIZE = 50,
    TAG_HEAP_LIVE = 51,
    TAG_GC_STATISTICS = 53,
    TAG_USER_MARKER = 58,
    TAG_COST_CENTRE = 161,
    TAG_COST_CENTRE_SAMPLE = 167,
    TAG_PROFILE_BEGIN = 168,
    TAG_IPE = 169,
    TAG_USER_BINARY = 181,
};

enum { NO_CAPABILITY = 0xffff };

struct log_event {
    int64_t ts_ns;
    uint16_t tag, capability;
    struct cursor payload;
};

struct step {
    int64_t ts_ns;
    union {
        int64_t status;       /* stop */
        int64_t target;       /* wakeup and migrate: the thread's capability */
        int64_t label;        /* thread label: a str_id */
        int64_t copied_bytes; /* GC statistics */
        int64_t kept;         /* samples: see keep() */
    };
    union {
        uint32_t thread;
        uint32_t generation; /* GC statistics */
    };
    uint16_t tag, capability;
};

/* Definitions are decoded only when a sample uses them: a program has very many. */
struct definitions {
    struct map kept;   /* by id */
    struct map frames; /* id to frame key */
};

enum layout { LAYOUT_UNKNOWN, LAYOUT_OLD, LAYOUT_NEW };

struct ghc_reading {
    struct recording *recording;
    struct capture *capture;
    VEC(struct step) steps;
    struct buf kept_bytes;
    VEC(size_t) kept_ends;
    struct definitions cost_centres, info_tables;
    struct map strings, locations; /* ghc-stack-profiler's: id to kept */
    enum layout layout;
    bool has_runs, has_odd_statuses;
    int64_t malformed, unresolved;
    struct buf scratch;
};

struct capability {
    uint16_t number;
    int64_t thread;     /* the one that it is running, or NULL_INT */
    int64_t overflowed; /* the one that it last ran, if that ran out of heap; or NULL_INT */
    int64_t idle_ns;    /* since when it has been idle, or NULL_INT */
    int64_t last_child; /* the last thread that this run made, or NULL_INT */
    size_t last_led;    /* 1 + the index of the last pause that it led */
};

/* The collection that is under way. */
struct collection {
    struct gc_pause pause;
    bool is_open, was_requested;
    uint16_t leader;
    int64_t last_stop_ns; /* of pause.holdout_task_id */
};

/* The pieces of a deep stack that have come so far. */
struct partial_stack {
    VEC(uint64_t) keys;
    uint32_t thread;
    bool is_open, is_damaged;
};

struct replay {
    struct ghc_reading *reading;
    struct capture *capture;
    VEC(struct capability) capabilities;
    struct map capability_numbers; /* number to 1 + index */
    struct map thread_states;      /* see threads.c */
    struct collection collection;
    struct partial_stack stack;
};

/* wire.c: passes each event to take_event(), and notes how the log ends. */
void decode_log(struct stream *stream, struct ghc_reading *reading);

/* events.c: the first pass. */
void take_event(struct ghc_reading *reading, struct log_event *event);

/* Copies the rest of a payload, and gives a number other than 0 for kept_payload(). */
uint32_t keep(struct ghc_reading *reading, struct cursor *payload);
struct cursor kept_payload(const struct ghc_reading *reading, uint32_t kept);

/* replay.c: the second pass. */
void replay_steps(struct ghc_reading *reading);

/* capabilities.c. Asking for a new capability moves the others. */
struct capability *capability_of(struct replay *replay, uint16_t number, int64_t since_ns);
void capability_add_mark(struct replay *replay, const struct capability *capability,
                         struct mark mark);
void capability_set_busy(struct replay *replay, struct capability *capability, int64_t ts_ns);
void capability_set_idle(struct capability *capability, int64_t ts_ns);
void park_idle_capabilities(struct replay *replay);

/* threads.c. A state is 0 for a thread that the log says nothing about. */
void replay_thread_step(struct replay *replay, struct capability *capability,
                        const struct step *step);
label thread_state_of(const struct replay *replay, uint32_t thread);

/* pauses.c */
void replay_gc_step(struct replay *replay, struct capability *capability, const struct step *step);
void collection_note_stop(struct collection *collection, const struct step *stop);

/* samples.c */
void take_profiler_message(struct ghc_reading *reading, struct log_event *event);
void settle_layout(struct ghc_reading *reading);
void replay_stack_piece(struct replay *replay, const struct step *step);
void replay_cost_centre_sample(struct replay *replay, const struct step *step);

/* frames.c: each gives a frame's key. */
uint64_t cost_centre_frame(struct ghc_reading *reading, uint64_t id);
uint64_t info_table_frame(struct ghc_reading *reading, uint64_t id);
uint64_t annotation_frame(struct ghc_reading *reading, uint64_t string_id);
uint64_t located_frame(struct ghc_reading *reading, uint64_t string_id, uint64_t location_id);
uint64_t root_frame(struct ghc_reading *reading);

/* A big-endian integer of 1 to 8 bytes. */
static ALWAYS_INLINE uint64_t take_uint(struct cursor *cursor, size_t width)
{
    return __builtin_bswap64(cursor_uint(cursor, width)) >> (64 - 8 * width);
}

static inline struct bytes take_rest(struct cursor *cursor)
{
    return cursor_take(cursor, (size_t)(cursor->end - cursor->at));
}

/* Text up to a NUL, which is skipped, or else to the end. */
static inline struct bytes take_text(struct cursor *cursor)
{
    struct bytes text = {cursor->at, 0};
    while (cursor->at < cursor->end && *cursor->at++)
        text.length++;
    return text;
}

/* 0 for no bytes. */
static inline str_id string_of(const struct ghc_reading *reading, struct bytes text)
{
    return text.length
               ? strings_add_text(reading->capture->strings, (const char *)text.data, text.length)
               : 0;
}

/* What a file holds, track by track. records.c fills it, and fxt.c makes captures of it. */
#pragma once

#include "input/stream.h"
#include "model/capture.h"

/* The kinds of event that are counted apart. */
enum event_kind {
    EVENT_INSTANT,
    EVENT_COUNTER,
    EVENT_BEGIN,
    EVENT_END,
    EVENT_COMPLETE,
    EVENT_OTHER,
    EVENT_KIND_COUNT
};

#define NEVER_ENDED INT64_MAX

/* A call, or one end of it. */
struct slice {
    int64_t start_ns, end_ns;
    uint32_t function, call_site; /* in trace.symbols. An end has neither */
    uint32_t depth;               /* from 1 once a begin is paired; 0 for a complete event */
    bool start_is_inferred;
};

typedef VEC(struct slice) slice_vec;

/* What the file calls a thread. Its ids need not be the operating system's. */
struct track {
    uint64_t process_id, thread_id;
    int64_t first_ns, last_ns;
    int64_t counts[EVENT_KIND_COUNT];
    slice_vec edges; /* begins and ends, in file order */
    slice_vec completes;
    VEC(struct event) events;
    VEC(struct counter) counters;
    int64_t decode_errors, first_error_offset;
    str_id first_error;
};

struct fxt_trace {
    struct strings *strings;
    VEC(struct track) tracks;
    struct interner symbols;                /* of struct symbol */
    struct map process_names, thread_names; /* by id */
    int64_t wall_offset_ns;                 /* these two may be NULL_INT */
    int64_t cut_offset;
    int64_t bad_records, first_bad_offset;
    bool was_abandoned; /* at a record with no size, past which none can be found */
};

/* records.c */
void fxt_trace_read(struct fxt_trace *trace, struct stream *stream, struct strings *strings);
void fxt_trace_release(struct fxt_trace *trace);

/* calls.c: adds the track's calls to the capture. Returns how many ends had no begin. */
int64_t track_add_calls(struct track *track, const struct fxt_trace *trace, uint32_t tid,
                        struct capture *capture);

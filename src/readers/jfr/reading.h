/* What the parts of the reader share. */
#pragma once

#include "readers/jfr/chunk.h"
#include "readers/reader.h"

enum wait_kind { FOR_MONITOR, FOR_NOTIFY, FOR_UNPARK, FOR_SLEEP, FOR_SOCKET, FOR_FILE, WAIT_KINDS };

struct java_thread {
    int64_t task_id;
    int64_t first_ns, last_ns; /* of the events that show it */
    uint32_t tid;              /* 0 for a virtual thread */
    str_id name;
    bool is_internal;
};

/* The settings of one type of event. A text is 0 if the file does not give it. */
struct limit {
    str_id event, threshold, throttle;
    bool is_enabled;
};

struct chunk_header {
    int64_t bytes, wall_ns, dur_ns, ticks, ticks_per_second;
    bool is_finished;
};

/* The chunks of one process that follow each other in one file. */
struct jfr_reading {
    struct recording *recording;
    struct capture *capture;
    struct chunk_header header;
    struct jfr_chunk chunk;
    int64_t chunk_start_ns;
    bool has_jvms_chunk; /* and not only async-profiler's */
    str_id java, stop_reasons[WAIT_KINDS];

    VEC(struct java_thread) threads;
    struct map thread_numbers; /* task id to 1 + index */
    struct map known_frames;
    VEC(struct symbol) methods;
    struct map wait_chains; /* a call chain and what was waited for, to the chain that shows both */

    bool has_settings, tells_states_apart;
    int64_t shortest_wait_ns;
    VEC(struct limit) limits;
    VEC(struct heap_event) buffer_allocations; /* used only if there are no allocation samples */
    VEC(struct gc_pause) collections;          /* used only if there are no single pauses */
    int64_t spans;
    struct buf text;
    VEC(uint64_t) keys;
};

/* An event, with the fields that most have. */
struct java_event {
    const struct jfr_type *type;
    str_id name;
    struct cursor fields;
    struct jfr_record record;
    int64_t start_ns, end_ns;
};

static inline struct jfr_value field_of(const struct java_event *event, enum jfr_slot slot)
{
    return jfr_get(&event->record, slot);
}

/* Absurd values give a time that is out of range, and no overflow. */
static inline int64_t ticks_to_ns(const struct chunk_header *header, int64_t ticks)
{
    __extension__ __int128 ns = header->ticks_per_second == 1000000000
                                    ? ticks
                                    : (__int128)ticks * 1000000000 / header->ticks_per_second;
    return (int64_t)MAX(MIN(ns, LATEST_TIME / 2), -LATEST_TIME / 2);
}

/* constants.c */

/* Valid until the next use of `reading->text`. NULL if the value has none. */
const char *text_of_value(struct jfr_reading *reading, struct jfr_value value);

/* NULL if there is none. Asking for a new one moves the others. */
struct java_thread *thread_with_id(struct jfr_reading *reading, int64_t task_id);

/* The same, and it notes that the thread lived during the event. */
struct java_thread *thread_of_event(struct jfr_reading *reading, const struct java_event *event,
                                    enum jfr_slot slot);

/* `class_name` has dots. */
struct symbol java_method(struct jfr_reading *reading, const char *class_name, const char *method);
uint64_t frame_key(struct jfr_reading *reading, struct symbol symbol);
uint32_t chain_of_event(struct jfr_reading *reading, const struct java_event *event);

/* The frame that stands for a wait, such as "[monitor java.lang.Object]". The class may be NULL. */
str_id name_wait_frame(struct jfr_reading *reading, enum wait_kind kind, const char *class_name);
uint32_t chain_of_wait(struct jfr_reading *reading, const struct java_event *event,
                       enum wait_kind kind);

/* events.c */
void read_events(struct jfr_reading *reading);
void finish_events(struct jfr_reading *reading);
bool is_threshold_reported(const struct jfr_type *type);

/* settings.c */
void take_setting(struct jfr_reading *reading, const struct java_event *event, int unused);
void finish_settings(struct jfr_reading *reading);

/* fields.c */

/* Adds a row of `events`, or with a duration and `may_be_span` a span. */
void take_with_fields(struct jfr_reading *reading, const struct java_event *event, int may_be_span);

/* dumps.c */
void take_thread_dump(struct jfr_reading *reading, const struct java_event *event, int unused);

/* runs.c */
void infer_runs(struct capture *capture);

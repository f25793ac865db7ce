/* What the files that give dial9's events their meaning share. */
#pragma once

#include "base/limits.h"
#include "readers/dial9/wire.h"

enum { MAX_SLOTS = 8 };

struct dial9_reading;
struct binding;

/* An event with its fields matched, by name, to the slots of its meaning. */
struct bound_event {
    const struct wire_event *wire;
    const struct binding *binding;
};

struct meaning {
    const char *name; /* of the schema */
    void (*handle)(struct dial9_reading *reading, struct bound_event event);
    const char *slots[MAX_SLOTS]; /* field names */
    bool describes_trace;         /* its time is not part of the process's life */
};

struct extra_field {
    uint16_t index;
    str_id name;
};

/* A schema's meaning. Fields are looked up once a schema, never once an event. */
struct binding {
    const struct meaning *meaning;
    uint16_t fields[MAX_SLOTS]; /* by slot; a field that the schema lacks is the absent value */
    str_id name;
    int64_t count;
    bool is_usual;                  /* its events have times that are part of the process's life */
    VEC(struct extra_field) extras; /* a span's own fields */
    struct span_site site;          /* of its latest span, and that site's id */
    uint32_t site_id;
};

/* The state of reading one file. */
struct dial9_reading {
    struct recording *recording;
    struct capture *capture;
    struct lane *lane; /* of the latest mark, or NULL */
    bool is_in_poll;   /* that mark starts a poll, and is of this batch */
    const char *path;
    VEC(struct binding) bindings; /* by schema index */
    bool local_queues_are_dummies;
    struct buf scratch;
    VEC(struct span_field) span_fields; /* scratch too */
    VEC(uint32_t) recent_sets;          /* see intern_fields() */
    int64_t dropped_allocations, dropped_frees;
};

/* Starts another process, for when one file holds several. */
void reading_start_capture(struct dial9_reading *reading);

void binding_init(struct binding *binding, const struct dial9_reading *reading,
                  const struct schema *schema);

static inline const struct value *slot_value(struct bound_event event, int slot)
{
    return &event.wire->values[event.binding->fields[slot]];
}

static inline int64_t slot_integer(struct bound_event event, int slot)
{
    return value_integer(slot_value(event, slot));
}

/* A duration, size or count. NULL_INT if it is absent or absurd. */
static inline int64_t slot_amount(struct bound_event event, int slot)
{
    int64_t amount = slot_integer(event, slot);
    return amount >= 0 && amount < LATEST_TIME ? amount : NULL_INT;
}

static inline int64_t slot_task(struct bound_event event, int slot)
{
    int64_t task_id = slot_integer(event, slot);
    return task_id ? task_id : NULL_INT;
}

static inline str_id slot_string(struct bound_event event, int slot)
{
    return value_string(event.wire->pools, slot_value(event, slot));
}

/* These ids stand for threads that are no workers, yet the recorder gives them to workers too. */
enum { BLOCKING_POOL_ID = 254, UNKNOWN_THREAD_ID = 255 };

static inline int32_t possible_worker(int64_t id)
{
    return id >= 0 && id < MOST_WORKERS ? (int32_t)id : NULL_SMALL;
}

/* For events that any thread can write. */
static inline int32_t real_worker(int64_t id)
{
    return id == BLOCKING_POOL_ID || id == UNKNOWN_THREAD_ID ? NULL_SMALL : possible_worker(id);
}

/* Empty text means unknown. */
static inline str_id slot_name(struct bound_event event, int slot)
{
    str_id id = slot_string(event, slot);
    return id && *strings_get(event.wire->pools->recording->strings, id) ? id : 0;
}

static inline uint32_t slot_tid(struct bound_event event, int slot)
{
    return (uint32_t)MAX(slot_integer(event, slot), 0);
}

static inline uint32_t slot_chain(struct bound_event event, int slot)
{
    return value_chain(event.wire->pools, slot_value(event, slot));
}

/* Gives the binding a meaning, and finds the fields that it names. */
void binding_fill(struct binding *binding, const struct meaning *meaning,
                  const struct schema *schema);

/* Puts the event in the `events` table. */
void handle_other(struct dial9_reading *reading, struct bound_event event);

/* spans.c: false if the schema is no span's. */
bool bind_span(struct binding *binding, const struct dial9_reading *reading,
               const struct schema *schema);

/* resources.c: memory, counters and queues. The list ends with a NULL name. */
extern const struct meaning resource_meanings[];

/* metadata.c */
void handle_metadata(struct dial9_reading *reading, struct bound_event event);

/* The last value that the process gave the key, or NULL. */
const char *metadata_value(const struct capture *capture, const char *key);

/* process.c: settles what only all the segments of a process together can tell. */
void settle_process(struct capture *capture);

/* pauses.c */
void cut_out_pauses(struct capture *capture);

/* runtimes.c */
void split_unnamed_runtimes(struct capture *capture);

/* dial9's framing: schemas, pools, time bases and events, whatever the events mean. */
#pragma once

#include "input/stream.h"
#include "readers/dial9/values.h"

#define WIRE_MAGIC "TRC" /* and its NUL */
enum { WIRE_VERSION = 1, WIRE_HEADER_BYTES = sizeof WIRE_MAGIC + 1 };

struct field {
    const char *name;
    uint8_t type;
    const char *role, *unit; /* from annotations, or NULL */
};

/* Equal schemas of different batches are one object, which lives as long as the decoding. */
struct schema {
    size_t index; /* counts from 0 in order of appearance */
    str_id name;
    bool timed;
    VEC(struct field) fields;
    size_t most_bytes; /* of an event's frame; SIZE_MAX if it has no limit or no time */
};

struct wire_event {
    const struct schema *schema;
    int64_t ts_ns;              /* NULL_INT if the schema is not timed */
    const struct value *values; /* one for each field, then one that is absent */
    struct bytes encoded;       /* the same values, as on the wire */
    struct pools *pools;
};

struct wire_sink {
    void *context;
    void (*event)(void *context, const struct wire_event *event);
    /* Bytes from `offset` on made no sense. Decoding goes on at `resumed`, the next batch. */
    void (*damage)(void *context, int64_t offset, int64_t resumed);
    /* The events that follow may be another thread's. */
    void (*batch_end)(void *context);
};

struct wire_result {
    int64_t cut_offset; /* of a last frame that the stream ends in, or NULL_INT */
    int64_t unresolved; /* references to pool entries that never came */
};

/* Gives the sink every event of the stream, in file order. */
struct wire_result wire_decode(struct stream *stream, struct recording *recording,
                               const struct wire_sink *sink);

/*
 * Writes the frames of a dial9 trace. It shares no code with the reader, so that a
 * mistake in one shows up against the other, and it does not depend on cmocka.
 *
 *     struct trace t = {0};
 *     TRACE_EVENT(&t, "Checkout", 5000, F_INT("items", 3), F_POOLED("user", "ada"));
 */
#pragma once

#include "containers/buf.h"
#include "containers/intern.h"
#include "containers/vec.h"

#include <stdint.h>

enum wire_type {
    WIRE_I64 = 1,
    WIRE_F64 = 2,
    WIRE_BOOL = 3,
    WIRE_STRING = 4,
    WIRE_BYTES = 5,
    WIRE_POOLED_STACK = 6,
    WIRE_POOLED_STRING = 7,
    WIRE_STACK = 8,
    WIRE_VARINT = 9,
    WIRE_STRING_MAP = 10,
    WIRE_U8 = 11,
    WIRE_U16 = 12,
    WIRE_U32 = 13,
    WIRE_LIST = 14,
    WIRE_MAP = 15,
    WIRE_OPTIONAL = 0x80,
};

enum wire_tag { TAG_SCHEMA = 1, TAG_EVENT, TAG_STRINGS, TAG_STACKS, TAG_TIME, TAG_ANNOTATIONS };

/* A field and its value. A pooled one without text or addresses refers to pool entry `number`. */
struct wire_field {
    const char *name;
    unsigned type;
    bool absent;
    uint64_t number;
    double real;
    const char *text;
    const uint64_t *addresses;
    const char *const *strings;     /* key, value, key, ... */
    const struct wire_field *items; /* of a map: key, value, key, ... */
    size_t count;                   /* of the addresses, strings or items */
};

/* A zeroed one is empty. Its first frame opens a batch. */
struct trace {
    struct buf bytes;
    uint64_t time_base;
    struct interner schemas, strings, stacks; /* of the current batch */
    struct interner frames;                   /* their order gives their addresses */
    struct buf scratch;
};

#define ARRAY_OF(type, ...) ((type[]){__VA_ARGS__})
#define COUNT_ARGS(type, ...) (sizeof ARRAY_OF(type, __VA_ARGS__) / sizeof(type))

#define F(...) ((struct wire_field){__VA_ARGS__})
#define F_NUMBER(name, type, value) F(name, type, .number = (uint64_t)(value))
#define F_INT(name, value) F_NUMBER(name, WIRE_VARINT, value)
#define F_REAL(name, value) F(name, WIRE_F64, .real = (value))
#define F_TEXT(name, value) F(name, WIRE_STRING, .text = (value))
#define F_POOLED(name, value) F(name, WIRE_POOLED_STRING, .text = (value))
#define F_ABSENT(name, type) F(name, (type) | WIRE_OPTIONAL, .absent = true)
#define F_STACK(name, type, ...)                                                                   \
    F(name, type, .addresses = ARRAY_OF(uint64_t, __VA_ARGS__),                                    \
      .count = COUNT_ARGS(uint64_t, __VA_ARGS__))
#define F_STRING_MAP(name, ...)                                                                    \
    F(name, WIRE_STRING_MAP, .strings = ARRAY_OF(const char *, __VA_ARGS__),                       \
      .count = COUNT_ARGS(const char *, __VA_ARGS__))
#define F_ITEMS(name, type, ...)                                                                   \
    F(name, type, .items = ARRAY_OF(struct wire_field, __VA_ARGS__),                               \
      .count = COUNT_ARGS(struct wire_field, __VA_ARGS__))
#define F_LIST(name, ...) F_ITEMS(name, WIRE_LIST, __VA_ARGS__)
#define F_MAP(name, ...) F_ITEMS(name, WIRE_MAP, __VA_ARGS__)

/* Expands to two arguments: an array of fields and its length. */
#define FIELDS(...)                                                                                \
    ARRAY_OF(struct wire_field, __VA_ARGS__), COUNT_ARGS(struct wire_field, __VA_ARGS__)

/* The time of an event whose schema has no timestamp. */
#define UNTIMED INT64_C(-1)

/* Writes an event, after any schema, pool entry or time base that the batch lacks for it. */
void trace_event(struct trace *t, const char *name, int64_t ts, const struct wire_field *fields,
                 size_t count);
#define TRACE_EVENT(t, name, ts, ...) trace_event(t, name, ts, FIELDS(__VA_ARGS__))

/* Writes a header, which clears the schemas, the pools and the time base. */
void trace_batch(struct trace *t);

/* The type id of a schema, which is written if it is new to the batch. */
unsigned trace_schema(struct trace *t, const char *name, bool timed,
                      const struct wire_field *fields, size_t count);

void trace_annotate(struct trace *t, unsigned type_id, unsigned field, const char *key,
                    const char *value);

/* Automatic ids count from 1, so give these large ones. */
void trace_pool_string(struct trace *t, uint32_t id, const char *text);
void trace_pool_stack(struct trace *t, uint32_t id, const uint64_t *addresses, size_t count);

/* A little-endian number of `width` bytes, for frames that no recorder would write. */
void trace_put(struct trace *t, uint64_t number, size_t width);

void trace_release(struct trace *t);

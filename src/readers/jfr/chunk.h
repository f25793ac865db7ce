/*
 * A file is a series of chunks, each of which stands alone. A chunk is a header and then records,
 * which start with their size and their type. Three kinds of record come in any order:
 *
 *     metadata     declares every type, with the names and types of its fields
 *     checkpoint   holds constants, such as threads and stacks, which fields refer to by key
 *     event        has the fields of its type
 */
#pragma once

#include "containers/buf.h"
#include "containers/cursor.h"
#include "containers/intern.h"
#include "containers/map.h"

enum { JFR_METADATA, JFR_CHECKPOINT };

/* Decoding a byte costs about as much as copying this many. */
enum { JFR_STEPS_A_BYTE = 8 };

/* X(slot, name) for each field that t9 looks up by its name. */
#define JFR_SLOTS(X)                                                                               \
    X(START, "startTime")                                                                          \
    X(DURATION, "duration")                                                                        \
    X(EVENT_THREAD, "eventThread")                                                                 \
    X(SAMPLED_THREAD, "sampledThread")                                                             \
    X(THREAD, "thread")                                                                            \
    X(PREVIOUS_OWNER, "previousOwner")                                                             \
    X(NOTIFIER, "notifier")                                                                        \
    X(STACK, "stackTrace")                                                                         \
    X(MONITOR_CLASS, "monitorClass")                                                               \
    X(PARKED_CLASS, "parkedClass")                                                                 \
    X(TIMEOUT, "timeout")                                                                          \
    X(TIMED_OUT, "timedOut")                                                                       \
    X(STATE, "state")                                                                              \
    X(SAMPLES, "samples")                                                                          \
    X(WEIGHT, "weight")                                                                            \
    X(ALLOCATION_SIZE, "allocationSize")                                                           \
    X(TLAB_SIZE, "tlabSize")                                                                       \
    X(SUM_OF_PAUSES, "sumOfPauses")                                                                \
    X(WHEN, "when")                                                                                \
    X(HEAP_USED, "heapUsed")                                                                       \
    X(JVM_USER, "jvmUser")                                                                         \
    X(JVM_SYSTEM, "jvmSystem")                                                                     \
    X(MACHINE_TOTAL, "machineTotal")                                                               \
    X(JVM_VERSION, "jvmVersion")                                                                   \
    X(PID, "pid")                                                                                  \
    X(ID, "id")                                                                                    \
    X(NAME, "name")                                                                                \
    X(VALUE, "value")                                                                              \
    X(AMOUNT, "amount")                                                                            \
    X(RESULT, "result")                                                                            \
    X(OS_NAME, "osName")                                                                           \
    X(OS_THREAD_ID, "osThreadId")                                                                  \
    X(JAVA_NAME, "javaName")                                                                       \
    X(JAVA_THREAD_ID, "javaThreadId")                                                              \
    X(GROUP, "group")                                                                              \
    X(VIRTUAL, "virtual")                                                                          \
    X(TRUNCATED, "truncated")                                                                      \
    X(FRAMES, "frames")                                                                            \
    X(METHOD, "method")                                                                            \
    X(LINE, "lineNumber")                                                                          \
    X(TYPE, "type")                                                                                \
    X(HIDDEN, "hidden")

enum jfr_slot {
    SLOT_OTHER,
#define X(slot, name) SLOT_##slot,
    JFR_SLOTS(X)
#undef X
        SLOT_COUNT
};

enum jfr_encoding {
    JFR_STRUCT,
    JFR_BOOLEAN,
    JFR_BYTE,
    JFR_CHAR,
    JFR_SHORT,
    JFR_INT,
    JFR_LONG,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING
};

enum jfr_pool { OF_OTHERS, OF_THREADS, OF_METHODS, OF_STACKS };

struct jfr_field {
    const char *name;
    struct jfr_type *type;
    enum jfr_slot slot;
    bool is_array, is_constant;
    bool is_unsigned, is_in_ticks;
};

struct jfr_constant {
    const uint8_t *at;
    uint32_t meaning; /* for whoever reads it to remember what it made of it; 0 at first */
};

struct jfr_type {
    const char *name;
    enum jfr_encoding encoding;
    bool is_event;
    enum jfr_pool pool;
    VEC(struct jfr_field) fields;
    struct map constant_numbers; /* key to 1 + an index in `constants` */
    VEC(struct jfr_constant) constants;
    int64_t events; /* how many were read */
};

struct jfr_chunk {
    struct bytes records;    /* those that are whole */
    struct interner texts;   /* of the metadata */
    struct map type_numbers; /* id to 1 + an index in `types` */
    VEC(struct jfr_type) types;
    int64_t malformed; /* records that were skipped */
};

/* One field of a record. `field` is NULL if the record's type has no such field. */
struct jfr_value {
    const struct jfr_field *field;
    const uint8_t *at;
    uint64_t number; /* an integer, the bits of a real, the key of a constant, or a length */
};

struct jfr_record {
    uint64_t present; /* a bit for each slot */
    struct jfr_value values[SLOT_COUNT];
};

static inline struct jfr_value jfr_get(const struct jfr_record *record, enum jfr_slot slot)
{
    return record->present >> slot & 1 ? record->values[slot] : (struct jfr_value){0};
}

/* Like LEB128, except that a ninth byte has eight bits and is the last. */
static ALWAYS_INLINE uint64_t jfr_integer(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint64_t byte = cursor_uint(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | cursor_uint(cursor, 1) << 56;
}

/* What follows the size of the next record. */
static ALWAYS_INLINE struct cursor jfr_next_record(struct cursor *records)
{
    const uint8_t *start = records->at;
    uint64_t size = jfr_integer(records), used = (uint64_t)(records->at - start);
    if (size <= used)
        cursor_fail(records, CURSOR_INVALID);
    return cursor_over(cursor_take(records, records->fault ? 0 : size - used));
}

static inline struct jfr_type *jfr_type_of(const struct jfr_chunk *chunk, uint64_t id)
{
    uint32_t number = map_get(&chunk->type_numbers, id);
    return number ? &chunk->types.items[number - 1] : NULL;
}

/* chunk.c */

/*
 * Finds the types and the constants. False if there is no sound metadata. `*fault` says why
 * `records` is shorter than `body`.
 */
bool jfr_chunk_open(struct jfr_chunk *chunk, struct bytes body, enum cursor_fault *fault);
void jfr_chunk_release(struct jfr_chunk *chunk);

/* metadata.c */

/* The cursor is after the record's type. */
bool jfr_read_metadata(struct jfr_chunk *chunk, struct cursor *cursor);

/* values.c */

/* Appends the text, or with NULL only steps over it. False for null. */
bool jfr_take_string(struct cursor *cursor, const struct jfr_type *strings, struct buf *out);

struct jfr_value jfr_take_value(struct cursor *cursor, const struct jfr_field *field);
void jfr_take_record(struct cursor *cursor, const struct jfr_type *type, struct jfr_record *record);

/* What the value refers to, or NULL. */
struct jfr_constant *jfr_constant_of(struct jfr_value value);

/* Reads the struct that the value is or refers to. False, and empty, if there is none. */
bool jfr_open(const struct jfr_chunk *chunk, struct jfr_value value, struct jfr_record *record);

/* Appends a string, or the name of what the value refers to. False if it has neither. */
bool jfr_add_text(const struct jfr_chunk *chunk, struct jfr_value value, struct buf *out);

/* With the sign of its type. */
int64_t jfr_signed(struct jfr_value value);
double jfr_real(struct jfr_value value);

/* For the items of an array, or for the content of a constant. */
static inline struct jfr_field jfr_item_of(const struct jfr_field *field)
{
    struct jfr_field item = *field;
    item.is_constant = field->is_array && field->is_constant;
    item.is_array = false;
    return item;
}

static inline struct cursor jfr_cursor_at(const struct jfr_chunk *chunk, const uint8_t *at)
{
    return (struct cursor){at, chunk->records.data + chunk->records.length};
}

/*
 * Reading JSON of any size, a value at a time:
 *
 *     for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);)
 *         if (json_key_is(json, "name")) ...
 *
 * A container that is not entered is skipped. After a fault every loop ends, so a parser checks
 * once, at the end.
 */
#pragma once

#include "containers/buf.h"
#include "containers/cursor.h"

enum json_type { JSON_NULL, JSON_BOOLEAN, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

/* Set `window`, `refill` or both, and zero the rest. */
struct json_reader {
    struct bytes window;                   /* the bytes at hand */
    struct bytes (*refill)(void *context); /* those that follow; none at the end */
    void *context;

    /* The current value. */
    enum json_type type;
    struct buf key;  /* empty outside an object */
    struct buf text; /* a string, unescaped, or any other scalar as it is written */
    int64_t offset;  /* where it starts, with its key; after a fault, the one that failed */

    enum cursor_fault fault;

    size_t used;           /* of the window */
    int64_t window_offset; /* in the input */
    struct buf closers;    /* the bracket that each open container needs */
    bool needs_comma;
};

/* Makes the outermost value current. */
void json_start(struct json_reader *json);

/*
 * The level of the current value's members. Null counts as an empty container, and any other
 * type than `type` is a fault.
 */
size_t json_enter(struct json_reader *json, enum json_type type);

/* Makes the next member at `level` current. False at the container's end, or on a fault. */
bool json_next(struct json_reader *json, size_t level);

/* Skips what is left of the outermost value. Anything after it is a fault. */
void json_finish(struct json_reader *json);

/* For a value that makes no sense to the caller. */
void json_reject(struct json_reader *json);

/* Whether the current value has this type. Unless it is null, another type is a fault. */
bool json_expect(struct json_reader *json, enum json_type type);

bool json_key_is(const struct json_reader *json, const char *key);

void json_reader_release(struct json_reader *json);

/* A sliding window on a file's bytes, decompressed and then decoded as text/decode.h says. */
#pragma once

#include "base/error.h"
#include "containers/buf.h"
#include "containers/cursor.h"

#include <stdio.h>
#include <string.h>

/* Why the bytes ended. */
enum stream_end {
    STREAM_OPEN,
    STREAM_COMPLETE,
    STREAM_CUT,     /* in the middle of compressed data */
    STREAM_DAMAGED, /* stream_damage() says how */
    STREAM_REFUSED, /* they inflate further than limits.h allows */
};

struct stream;
struct unpacker;

static inline bool bytes_hold(struct bytes bytes, size_t offset, const void *part, size_t length)
{
    return bytes.length >= offset + length && memcmp(bytes.data + offset, part, length) == 0;
}

/* "-" is standard input. NULL on failure. */
struct stream *stream_open(const char *path, struct error *err);

/* Takes over a pipe or a file that is open already. */
struct stream *stream_of_file(FILE *file);

/* The member that `unpacker` is at. It shares the limit on inflation with its archive's stream. */
struct stream *stream_of_member(struct stream *archive, struct unpacker *unpacker);
void stream_close(struct stream *stream);

/* Adds the bytes that are read from the file to *count. Call it before the first peek. */
void stream_count_into(struct stream *stream, _Atomic int64_t *count);

/*
 * The unconsumed bytes: at least `wanted`, unless the stream has ended. They are
 * valid until the next peek. Memory grows with the bytes read, not with `wanted`.
 */
struct bytes stream_peek(struct stream *stream, size_t wanted);

/* Like stream_peek(), but it decompresses less, for a caller that wants only a file's start. */
struct bytes stream_glance(struct stream *stream, size_t wanted);

/* Drops bytes that were peeked. */
void stream_consume(struct stream *stream, size_t count);

/* Consumes all that is left, into `out`. */
void stream_take_rest(struct stream *stream, struct buf *out);

/* For a plain file that something else will read: the limits on growth go by its whole size. */
void stream_count_as_read(struct stream *stream);

/* How many bytes were consumed. */
int64_t stream_offset(const struct stream *stream);

/* STREAM_OPEN until the last byte has been peeked. */
enum stream_end stream_end(const struct stream *stream);
const char *stream_damage(const struct stream *stream);

/* Whether the same bytes can be read by opening the path again. */
bool stream_is_plain_file(const struct stream *stream);

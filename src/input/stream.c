#include "input/stream.h"

#include "input/read_ahead.h"
#include "memory/mem.h"
#include "text/decode.h"

#include <assert.h>
#include <string.h>

struct stream {
    struct source_file *source;
    struct read_ahead *ahead;
    uint8_t *window;
    size_t start, end, capacity; /* the unconsumed bytes are window[start..end) */
    int64_t offset;
    size_t chunks; /* read so far */
    struct decoder decoder;
    enum stream_end ending;
};

static struct stream *stream_of_source(struct source_file *source)
{
    struct stream *stream = mem_zeroed(1, sizeof *stream);
    stream->source = source;
    stream->capacity = 2 * (size_t)CHUNK_BYTES;
    stream->window = mem_resize(NULL, stream->capacity, 1);
    return stream;
}

struct stream *stream_open(const char *path, struct error *err)
{
    struct source_file *source = source_open(path, err);
    return source ? stream_of_source(source) : NULL;
}

struct stream *stream_of_file(FILE *file)
{
    return stream_of_source(source_of_file(file));
}

struct stream *stream_of_member(struct stream *archive, struct unpacker *unpacker)
{
    return stream_of_source(source_of_member(archive->source, unpacker));
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    read_ahead_stop(stream->ahead);
    source_close(stream->source);
    decoder_release(&stream->decoder);
    mem_free(stream->window);
    mem_free(stream);
}

void stream_count_into(struct stream *stream, _Atomic int64_t *count)
{
    source_count_into(stream->source, count);
}

/* Replaces the UTF-16 at the window's end, from `first` on, with UTF-8. */
static void decode_chunk(struct stream *stream, size_t first)
{
    struct buf text = {0};
    decoder_add(&stream->decoder, &text, stream->window + first, stream->end - first);
    stream->end = first + text.length;
    if (stream->end > stream->capacity) {
        stream->capacity *= 2;
        stream->window = mem_resize(stream->window, stream->capacity, 1);
    }
    memcpy(stream->window + first, buf_string(&text), text.length);
    buf_release(&text);
}

/* Only the first chunk may be given a length under CHUNK_BYTES. */
static void read_chunk(struct stream *stream, size_t length)
{
    if (stream->start > 0) {
        memmove(stream->window, stream->window + stream->start, stream->end - stream->start);
        stream->end -= stream->start;
        stream->start = 0;
    }
    if (stream->capacity - stream->end < CHUNK_BYTES) {
        stream->capacity *= 2;
        stream->window = mem_resize(stream->window, stream->capacity, 1);
    }
    /*
     * Read ahead only after the first chunk: a small file, or one that is no trace, is not worth a
     * thread.
     */
    if (stream->chunks == 1)
        stream->ahead = read_ahead_start(stream->source);
    uint8_t *room = stream->window + stream->end;
    stream->end += stream->ahead ? read_ahead_take(stream->ahead, room, &stream->ending)
                                 : source_read(stream->source, room, length, &stream->ending);
    if (stream->chunks++ == 0)
        stream_consume(stream, decoder_start(&stream->decoder, room, stream->end));
    if (stream->decoder.utf16)
        decode_chunk(stream, MAX(stream->start, (size_t)(room - stream->window)));
}

struct bytes stream_peek(struct stream *stream, size_t wanted)
{
    while (stream->end - stream->start < wanted && stream->ending == STREAM_OPEN)
        read_chunk(stream, CHUNK_BYTES);
    return (struct bytes){stream->window + stream->start, stream->end - stream->start};
}

struct bytes stream_glance(struct stream *stream, size_t wanted)
{
    if (stream->chunks == 0)
        read_chunk(stream, MIN(wanted, CHUNK_BYTES));
    return stream_peek(stream, wanted);
}

void stream_consume(struct stream *stream, size_t count)
{
    assert(count <= stream->end - stream->start);
    stream->start += count;
    stream->offset += (int64_t)count;
}

void stream_take_rest(struct stream *stream, struct buf *out)
{
    for (struct bytes chunk; (chunk = stream_peek(stream, 1)).length > 0;) {
        buf_add(out, chunk.data, chunk.length);
        stream_consume(stream, chunk.length);
    }
}

void stream_count_as_read(struct stream *stream)
{
    assert(!stream->ahead);
    source_count_as_read(stream->source);
}

int64_t stream_offset(const struct stream *stream)
{
    return stream->offset;
}

enum stream_end stream_end(const struct stream *stream)
{
    return stream->ending;
}

const char *stream_damage(const struct stream *stream)
{
    return source_damage(stream->source);
}

bool stream_is_plain_file(const struct stream *stream)
{
    return source_is_plain_file(stream->source);
}

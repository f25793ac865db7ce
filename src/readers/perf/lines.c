#include "readers/perf/lines.h"

#include "base/limits.h"
#include "readers/reader.h"
#include "text/text.h"

#include <string.h>

static void decode(struct lines *lines)
{
    text_decode_file(&lines->decoded);
    lines->unread =
        (struct bytes){(const uint8_t *)buf_string(&lines->decoded), lines->decoded.length};
}

void lines_of_bytes(struct lines *lines, struct bytes bytes)
{
    *lines = (struct lines){0};
    buf_add(&lines->decoded, bytes.data, bytes.length);
    decode(lines);
}

void lines_of_stream(struct lines *lines, struct stream *stream)
{
    *lines = (struct lines){0};
    struct bytes head = stream_peek(stream, READER_HEAD_BYTES);
    struct byte_order_mark mark = text_find_mark(head.data, head.length);
    if (mark.utf16) {
        /* UTF-16, as PowerShell redirects it, is too rare to be worth streaming. */
        stream_take_rest(stream, &lines->decoded);
        decode(lines);
        return;
    }
    lines->stream = stream;
    lines->offset = (int64_t)strlen(mark.bytes);
}

/* False if the stream has nothing beyond `unread`. */
static bool read_more(struct lines *lines)
{
    size_t had = lines->unread.length;
    if (!lines->stream)
        return false;
    stream_consume(lines->stream, (size_t)(lines->offset - stream_offset(lines->stream)));
    lines->unread = stream_peek(lines->stream, had + 1);
    return lines->unread.length > had;
}

static const uint8_t *find_newline(struct bytes bytes)
{
    return bytes.length > 0 ? memchr(bytes.data, '\n', bytes.length) : NULL;
}

bool lines_next(struct lines *lines, struct line *line)
{
    const uint8_t *newline = find_newline(lines->unread);
    while (!newline && lines->unread.length < LONGEST_TEXT_BYTES && read_more(lines))
        newline = find_newline(lines->unread);
    struct bytes text = lines->unread;
    if (text.length == 0)
        return false;
    if (newline)
        text.length = (size_t)(newline + 1 - text.data);
    *line = (struct line){text, lines->offset, newline || text.length >= LONGEST_TEXT_BYTES};
    lines->unread = (struct bytes){text.data + text.length, lines->unread.length - text.length};
    lines->offset += (int64_t)text.length;
    while (line->text.length > 0 && text.data[line->text.length - 1] <= ' ')
        line->text.length--;
    return true;
}

void lines_release(struct lines *lines)
{
    buf_release(&lines->decoded);
}

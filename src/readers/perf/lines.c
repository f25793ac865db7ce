#include "readers/perf/lines.h"

#include "base/limits.h"

#include <string.h>

void lines_of_bytes(struct lines *lines, struct bytes bytes)
{
    *lines = (struct lines){.unread = bytes};
}

void lines_of_stream(struct lines *lines, struct stream *stream)
{
    struct bytes head = stream_peek(stream, 1);
    *lines = (struct lines){stream, head, stream_offset(stream)};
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

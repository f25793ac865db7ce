#include "page/deflated.h"

#include "memory/mem.h"

#include <limits.h>

enum { DEFLATE_LEVEL = 4 }; /* higher levels take three times as long, to save 5% */

void deflated_add(struct deflated *deflated, const struct buf *text, bool is_last)
{
    z_stream *stream = &deflated->stream;
    if (text->length > UINT_MAX || (!stream->state && deflateInit(stream, DEFLATE_LEVEL) != Z_OK))
        mem_require(NULL);
    stream->next_in = (Bytef *)text->data;
    stream->avail_in = (uInt)text->length;
    Bytef chunk[16 << 10];
    do {
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
        buf_add(&deflated->bytes, chunk, sizeof chunk - stream->avail_out);
    } while (stream->avail_out == 0);
    deflated->is_complete = is_last;
}

void deflated_release(struct deflated *deflated)
{
    deflateEnd(&deflated->stream);
    buf_release(&deflated->bytes);
}

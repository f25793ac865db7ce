/* The lines of a text file. They end with LF or CRLF. */
#pragma once

#include "input/stream.h"

struct line {
    struct bytes text; /* without its ending or trailing spaces; valid until the next line */
    int64_t offset;
    bool is_whole; /* else the file ends in it */
};

struct lines {
    struct stream *stream; /* NULL when all the text is in `unread` */
    struct bytes unread;
    int64_t offset;
};

void lines_of_stream(struct lines *lines, struct stream *stream);
void lines_of_bytes(struct lines *lines, struct bytes bytes);

/* False at the end. An absurdly long line comes in pieces. */
bool lines_next(struct lines *lines, struct line *line);

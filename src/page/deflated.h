/* Text that is deflated piece by piece, so that one can be packed while the next is made. */
#pragma once

#include "containers/buf.h"

#include <stdbool.h>
#include <zlib.h>

/* A zeroed one is empty. It must not move once it is added to. */
struct deflated {
    z_stream stream;
    struct buf bytes; /* in zlib's format */
    bool is_complete;
};

void deflated_add(struct deflated *deflated, const struct buf *text, bool is_last);
void deflated_release(struct deflated *deflated);

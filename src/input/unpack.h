/* The bytes that libarchive gives for one entry: an archive's member, or a compressed file. */
#pragma once

#include "input/stream.h"

struct archive;

/* Gives the next packed bytes, which stay valid until the next call, or none at the end. */
typedef struct bytes supplier(void *context);

struct unpacker {
    struct archive *archive;
    supplier *supply;
    void *context;
    int64_t supplied;
    bool ran_dry; /* so a failure means a cut, rather than damage */

    struct unpacked_entry {
        struct bytes block;
        int64_t position, block_offset; /* what lies between is a hole of a sparse file */
        enum stream_end ending;         /* known once `block` is the last */
        char damage[128];
    } entry;
};

/* Opens `archive`, whose formats were chosen, on `supply`. */
bool unpacker_open(struct unpacker *unpacker);

/* For a file that starts as zstd, xz or bzip2 does. NULL for any other. */
struct unpacker *unpacker_of_compressed(struct bytes head, supplier *supply, void *context);
void unpacker_free(struct unpacker *unpacker);

/* Like source_read(), but it may be called again after the end. */
size_t unpacker_read(struct unpacker *unpacker, uint8_t *out, size_t capacity,
                     enum stream_end *ending);

/* What libarchive says of its last failure. */
const char *unpacker_complaint(const struct unpacker *unpacker);

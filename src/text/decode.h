/*
 * A file that starts with a byte order mark becomes UTF-8 without one, as it is read. Any other is
 * left as it is. Traces pass through here in input/stream.c, and small files in text_read_file().
 */
#pragma once

#include "base/error.h"
#include "containers/buf.h"

struct decoder {
    const char *utf16;    /* iconv's name for the encoding, or NULL if the bytes need no change */
    struct buf undecoded; /* a character that the last part cut short */
};

/* Takes the encoding from the first bytes of a file, and returns the length of their mark. */
size_t decoder_start(struct decoder *decoder, const void *head, size_t length);

/* Adds the next part of the file to `out`. Half of a surrogate pair becomes U+FFFD. */
void decoder_add(struct decoder *decoder, struct buf *out, const void *part, size_t length);

void decoder_release(struct decoder *decoder);

/* Adds a whole file, or standard input if `path` is NULL. */
bool text_read_file(struct buf *text, const char *path, struct error *err);

#include "text/decode.h"

#include "base/cleanup.h"
#include "base/macros.h"
#include "text/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

size_t decoder_start(struct decoder *decoder, const void *head, size_t length)
{
    static const struct {
        const char *bytes, *utf16;
    } marks[] = {{"\xef\xbb\xbf"}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        size_t needed = strlen(marks[i].bytes);
        if (length >= needed && memcmp(head, marks[i].bytes, needed) == 0) {
            decoder->utf16 = marks[i].utf16;
            return needed;
        }
    }
    return 0;
}

/* Returns how many bytes are left over at the end. */
static size_t add_utf16(struct buf *out, const char *encoding, char *in, size_t in_left)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        cleanup_and_exit("cannot convert from %s: %s", encoding, strerror(errno));
    for (int failure = E2BIG; failure == E2BIG || failure == EILSEQ;) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        failure = iconv(converter, &in, &in_left, &end, &room) == SIZE_MAX ? errno : 0;
        buf_add(out, chunk, (size_t)(end - chunk));
        if (failure == EILSEQ) {
            text_add_character(out, TEXT_REPLACEMENT);
            in += 2;
            in_left -= 2;
        }
    }
    iconv_close(converter);
    return in_left;
}

void decoder_add(struct decoder *decoder, struct buf *out, const void *part, size_t length)
{
    struct buf *in = &decoder->undecoded;
    buf_add(decoder->utf16 ? in : out, part, length);
    if (in->length == 0)
        return;
    size_t left = add_utf16(out, decoder->utf16, in->data, in->length);
    memmove(in->data, in->data + in->length - left, left);
    buf_truncate(in, left);
}

void decoder_release(struct decoder *decoder)
{
    buf_release(&decoder->undecoded);
}

bool text_read_file(struct buf *text, const char *path, struct error *err)
{
    FILE *file = path ? fopen(path, "rb") : stdin;
    struct decoder decoder = {0};
    char part[4096];
    for (size_t parts = 0, length; file && (length = fread(part, 1, sizeof part, file)) > 0;
         parts++) {
        size_t mark = parts == 0 ? decoder_start(&decoder, part, length) : 0;
        decoder_add(&decoder, text, part + mark, length - mark);
    }
    bool ok = (file && !ferror(file)) ||
              FAIL(err, STATUS_USAGE, "%s: %s", path ? path : "standard input", strerror(errno));
    if (file && path)
        fclose(file);
    decoder_release(&decoder);
    return ok;
}

#include "input/source.h"

#include "base/mem.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { GZIP_FIRST_BYTE = 0x1f, GZIP_SECOND_BYTE = 0x8b, GZIP_ONLY = 16 };

struct source_file {
    FILE *file;
    bool is_regular, is_gzip, in_member;
    z_stream zlib; /* next_in and avail_in track `input`, for plain files too */
    char damage[128];
    uint8_t input[64 * 1024];
};

static bool refill(struct source_file *source)
{
    if (source->zlib.avail_in == 0) {
        source->zlib.next_in = source->input;
        source->zlib.avail_in = (uInt)fread(source->input, 1, sizeof source->input, source->file);
    }
    return source->zlib.avail_in > 0;
}

struct source_file *source_open(const char *path, struct error *err)
{
    struct source_file *source = mem_zeroed(1, sizeof *source);
    source->file = text_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!source->file || (!refill(source) && ferror(source->file))) {
        error_set(err, STATUS_IO, "%s", strerror(errno));
        source_close(source);
        return NULL;
    }
    struct stat status;
    source->is_regular = source->file != stdin && fstat(fileno(source->file), &status) == 0 &&
                         S_ISREG(status.st_mode);
    source->is_gzip = source->input[0] == GZIP_FIRST_BYTE && source->input[1] == GZIP_SECOND_BYTE;
    if (source->is_gzip && inflateInit2(&source->zlib, MAX_WBITS + GZIP_ONLY) != Z_OK)
        mem_require(NULL);
    return source;
}

void source_close(struct source_file *source)
{
    if (!source)
        return;
    if (source->is_gzip)
        inflateEnd(&source->zlib);
    if (source->file && source->file != stdin)
        fclose(source->file);
    mem_free(source);
}

static enum stream_end damaged(struct source_file *source, const char *what, const char *detail)
{
    snprintf(source->damage, sizeof source->damage, "%s (%s)", what, detail);
    return STREAM_DAMAGED;
}

static enum stream_end end_of_file(struct source_file *source)
{
    if (ferror(source->file))
        return damaged(source, "reading failed", strerror(errno));
    return source->in_member ? STREAM_CUT : STREAM_COMPLETE;
}

static enum stream_end copy_some(struct source_file *source)
{
    z_stream *zlib = &source->zlib;
    if (!refill(source))
        return end_of_file(source);
    uInt count = MIN(zlib->avail_in, zlib->avail_out);
    memcpy(zlib->next_out, zlib->next_in, count);
    zlib->next_in += count;
    zlib->avail_in -= count;
    zlib->next_out += count;
    zlib->avail_out -= count;
    return STREAM_OPEN;
}

/* Like gzip itself, ignores zeros after a member. */
static bool find_member(struct source_file *source)
{
    while (refill(source) && *source->zlib.next_in == 0) {
        source->zlib.next_in++;
        source->zlib.avail_in--;
    }
    source->in_member = source->zlib.avail_in > 0;
    return source->in_member && inflateReset(&source->zlib) == Z_OK;
}

static enum stream_end inflate_some(struct source_file *source)
{
    if (!source->in_member && !find_member(source))
        return end_of_file(source);
    refill(source);
    int result = inflate(&source->zlib, Z_NO_FLUSH);
    if (result == Z_STREAM_END)
        source->in_member = false;
    else if (result == Z_BUF_ERROR)
        return end_of_file(source);
    else if (result == Z_MEM_ERROR)
        mem_require(NULL);
    else if (result != Z_OK)
        return damaged(source, "the gzip data is damaged",
                       source->zlib.msg ? source->zlib.msg : "");
    return STREAM_OPEN;
}

size_t source_read(struct source_file *source, uint8_t *out, size_t capacity,
                   enum stream_end *ending)
{
    source->zlib.next_out = out;
    source->zlib.avail_out = (uInt)capacity;
    do
        *ending = source->is_gzip ? inflate_some(source) : copy_some(source);
    while (*ending == STREAM_OPEN && source->zlib.avail_out > 0);
    return capacity - source->zlib.avail_out;
}

const char *source_damage(const struct source_file *source)
{
    return source->damage;
}

bool source_is_plain_file(const struct source_file *source)
{
    return source->is_regular && !source->is_gzip;
}

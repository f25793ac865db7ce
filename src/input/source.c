#include "input/source.h"

#include "base/limits.h"
#include "input/gunzip.h"
#include "memory/growth.h"
#include "memory/mem.h"
#include "text/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { GZIP_FIRST_BYTE = 0x1f, GZIP_SECOND_BYTE = 0x8b };

struct source_file {
    FILE *file;
    struct gunzip *gunzip; /* NULL for a plain file */
    bool is_regular, in_member;
    struct transfer transfer; /* from `input` */
    _Atomic int64_t *count;   /* of bytes read; may be NULL */
    int64_t bytes_in, bytes_out;
    char damage[128];
    uint8_t input[64 * 1024];
};

static bool refill(struct source_file *source)
{
    if (source->transfer.in_left == 0) {
        source->transfer.in = source->input;
        source->transfer.in_left =
            (uint32_t)fread(source->input, 1, sizeof source->input, source->file);
        source->bytes_in += source->transfer.in_left;
        growth_note_input(source->transfer.in_left);
        if (source->count)
            *source->count += source->transfer.in_left;
    }
    return source->transfer.in_left > 0;
}

struct source_file *source_of_file(FILE *file)
{
    struct source_file *source = mem_zeroed(1, sizeof *source);
    source->file = file;
    return source;
}

struct source_file *source_open(const char *path, struct error *err)
{
    struct source_file *source = source_of_file(NULL);
    source->file = text_equal(path, "-") ? stdin : fopen(path, "rb");
    if (!source->file || (!refill(source) && ferror(source->file))) {
        error_set(err, STATUS_IO, "%s", strerror(errno));
        source_close(source);
        return NULL;
    }
    struct stat status;
    source->is_regular = source->file != stdin && fstat(fileno(source->file), &status) == 0 &&
                         S_ISREG(status.st_mode);
    if (source->input[0] == GZIP_FIRST_BYTE && source->input[1] == GZIP_SECOND_BYTE)
        source->gunzip = gunzip_new();
    return source;
}

void source_close(struct source_file *source)
{
    if (!source)
        return;
    gunzip_free(source->gunzip);
    if (source->file && source->file != stdin)
        fclose(source->file);
    mem_free(source);
}

void source_count_into(struct source_file *source, _Atomic int64_t *count)
{
    source->count = count;
    *count += source->transfer.in_left;
}

static enum stream_end end_of_file(struct source_file *source)
{
    if (!ferror(source->file))
        return source->in_member ? STREAM_CUT : STREAM_COMPLETE;
    snprintf(source->damage, sizeof source->damage, "reading failed (%s)", strerror(errno));
    return STREAM_DAMAGED;
}

static enum stream_end copy_some(struct source_file *source)
{
    struct transfer *transfer = &source->transfer;
    if (!refill(source))
        return end_of_file(source);
    uint32_t count = MIN(transfer->in_left, transfer->out_left);
    memcpy(transfer->out, transfer->in, count);
    *transfer = (struct transfer){transfer->in + count, transfer->out + count,
                                  transfer->in_left - count, transfer->out_left - count};
    return STREAM_OPEN;
}

/* Like gzip itself, ignores zeros after a member. */
static bool find_member(struct source_file *source)
{
    while (refill(source) && *source->transfer.in == 0) {
        source->transfer.in++;
        source->transfer.in_left--;
    }
    source->in_member = source->transfer.in_left > 0;
    gunzip_begin_member(source->gunzip);
    return source->in_member;
}

static enum stream_end inflate_some(struct source_file *source)
{
    if (!source->in_member && !find_member(source))
        return end_of_file(source);
    refill(source);
    struct transfer before = source->transfer;
    enum gunzip_result result = gunzip_step(source->gunzip, &source->transfer);
    bool moved = source->transfer.in != before.in || source->transfer.out != before.out;
    source->in_member = result != GUNZIP_MEMBER_END;
    if (result == GUNZIP_MEMBER_END || (result == GUNZIP_PROGRESS && moved))
        return STREAM_OPEN;
    if (result == GUNZIP_PROGRESS && before.in_left == 0)
        return end_of_file(source);
    snprintf(source->damage, sizeof source->damage, "the gzip data is damaged");
    return STREAM_DAMAGED;
}

size_t source_read(struct source_file *source, uint8_t *out, size_t capacity,
                   enum stream_end *ending)
{
    source->transfer.out = out;
    source->transfer.out_left = (uint32_t)capacity;
    do
        *ending = source->gunzip ? inflate_some(source) : copy_some(source);
    while (*ending == STREAM_OPEN && source->transfer.out_left > 0);
    size_t length = capacity - source->transfer.out_left;
    source->bytes_out += (int64_t)length;
    int64_t used = source->bytes_in - source->transfer.in_left;
    if (source->bytes_out > FREE_INFLATED_BYTES + used * MOST_INFLATION_RATIO)
        *ending = STREAM_REFUSED;
    return length;
}

const char *source_damage(const struct source_file *source)
{
    return source->damage;
}

bool source_is_plain_file(const struct source_file *source)
{
    return source->is_regular && !source->gunzip;
}

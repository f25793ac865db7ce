#include "input/source.h"

#include "base/limits.h"
#include "input/gunzip.h"
#include "input/unpack.h"
#include "memory/growth.h"
#include "memory/mem.h"
#include "text/text.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_READ_BYTES = 4096 };

/* How far a stored file has expanded. Members at one depth share a count, so none starts anew. */
struct inflation {
    _Atomic int64_t stored_bytes, bytes_at_depth[MOST_ARCHIVE_DEPTH + 1];
};

struct source_file {
    FILE *file; /* the bytes come from this, or else from `member` */
    struct unpacker *member;
    struct gunzip *gunzip; /* at most one of these decompresses them */
    struct unpacker *filter;
    bool is_regular, in_gzip_member;
    struct transfer transfer; /* from `input` */
    _Atomic int64_t *count;   /* of bytes read; may be NULL */
    int64_t bytes_in, file_bytes;
    struct inflation own_inflation, *inflation; /* a member has its outermost archive's */
    int depth;
    char damage[128];
    uint8_t input[64 * 1024];
};

static size_t read_input(struct source_file *source)
{
    enum stream_end asked_later;
    if (source->member)
        return unpacker_read(source->member, source->input, sizeof source->input, &asked_later);
    /* ISA-L inflates all that it is given, so the first read is small, for a look at the head. */
    size_t wanted = source->bytes_in == 0 ? FIRST_READ_BYTES : sizeof source->input;
    size_t length = fread(source->input, 1, wanted, source->file);
    source->bytes_in += (int64_t)length;
    growth_note_input(length);
    if (source->count)
        *source->count += (int64_t)length;
    return length;
}

static bool refill(struct source_file *source)
{
    if (source->transfer.in_left == 0) {
        source->transfer.in = source->input;
        source->transfer.in_left = (uint32_t)read_input(source);
    }
    return source->transfer.in_left > 0;
}

static struct bytes supply_filter(void *context)
{
    struct source_file *source = context;
    refill(source);
    struct bytes bytes = {source->transfer.in, source->transfer.in_left};
    source->transfer.in_left = 0;
    return bytes;
}

static void choose_decompressor(struct source_file *source)
{
    struct bytes head = {source->input, source->transfer.in_left};
    if (bytes_hold(head, 0, "\x1f\x8b", 2))
        source->gunzip = gunzip_new();
    else
        source->filter = unpacker_of_compressed(head, supply_filter, source);
}

struct source_file *source_of_file(FILE *file)
{
    struct source_file *source = mem_zeroed(1, sizeof *source);
    source->file = file;
    source->inflation = &source->own_inflation;
    return source;
}

struct source_file *source_of_member(struct source_file *archive, struct unpacker *member)
{
    assert(archive->depth < MOST_ARCHIVE_DEPTH);
    struct source_file *source = source_of_file(NULL);
    source->member = member;
    source->inflation = archive->inflation;
    source->depth = archive->depth + 1;
    refill(source);
    choose_decompressor(source);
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
    source->file_bytes = source->is_regular ? status.st_size : 0;
    choose_decompressor(source);
    return source;
}

void source_close(struct source_file *source)
{
    if (!source)
        return;
    gunzip_free(source->gunzip);
    unpacker_free(source->filter);
    if (source->file && source->file != stdin)
        fclose(source->file);
    mem_free(source);
}

void source_count_into(struct source_file *source, _Atomic int64_t *count)
{
    source->count = count;
    *count += source->bytes_in;
}

void source_count_as_read(struct source_file *source)
{
    growth_note_input((size_t)MAX(source->file_bytes - source->bytes_in, 0));
    source->inflation->stored_bytes = source->file_bytes;
}

static enum stream_end end_as(struct source_file *source, const struct unpacker *unpacker)
{
    memcpy(source->damage, unpacker->entry.damage, sizeof source->damage);
    return unpacker->entry.ending;
}

static enum stream_end end_of_file(struct source_file *source)
{
    if (source->member && source->member->entry.ending != STREAM_COMPLETE)
        return end_as(source, source->member);
    if (source->member || !ferror(source->file))
        return source->in_gzip_member ? STREAM_CUT : STREAM_COMPLETE;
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
static bool find_gzip_member(struct source_file *source)
{
    while (refill(source) && *source->transfer.in == 0) {
        source->transfer.in++;
        source->transfer.in_left--;
    }
    source->in_gzip_member = source->transfer.in_left > 0;
    gunzip_begin_member(source->gunzip);
    return source->in_gzip_member;
}

static enum stream_end inflate_some(struct source_file *source)
{
    if (!source->in_gzip_member && !find_gzip_member(source))
        return end_of_file(source);
    refill(source);
    struct transfer before = source->transfer;
    enum gunzip_result result = gunzip_step(source->gunzip, &source->transfer);
    bool moved = source->transfer.in != before.in || source->transfer.out != before.out;
    source->in_gzip_member = result != GUNZIP_MEMBER_END;
    if (result == GUNZIP_MEMBER_END || (result == GUNZIP_PROGRESS && moved))
        return STREAM_OPEN;
    if (result == GUNZIP_PROGRESS && before.in_left == 0)
        return end_of_file(source);
    snprintf(source->damage, sizeof source->damage, "the gzip data is damaged");
    return STREAM_DAMAGED;
}

static enum stream_end filter_some(struct source_file *source)
{
    enum stream_end ending;
    struct transfer *transfer = &source->transfer;
    size_t length = unpacker_read(source->filter, transfer->out, transfer->out_left, &ending);
    transfer->out += length;
    transfer->out_left -= (uint32_t)length;
    if (ending == STREAM_OPEN)
        return ending;
    enum stream_end input_ending = source->filter->ran_dry ? end_of_file(source) : STREAM_COMPLETE;
    return input_ending == STREAM_COMPLETE ? end_as(source, source->filter) : input_ending;
}

static bool grows_too_far(struct source_file *source, size_t length)
{
    struct inflation *inflation = source->inflation;
    if (source->file)
        inflation->stored_bytes = source->bytes_in - source->transfer.in_left;
    inflation->bytes_at_depth[source->depth] += (int64_t)length;
    return inflation->bytes_at_depth[source->depth] >
           FREE_INFLATED_BYTES + inflation->stored_bytes * MOST_INFLATION_RATIO;
}

size_t source_read(struct source_file *source, uint8_t *out, size_t capacity,
                   enum stream_end *ending)
{
    source->transfer.out = out;
    source->transfer.out_left = (uint32_t)capacity;
    do
        *ending = source->gunzip   ? inflate_some(source)
                  : source->filter ? filter_some(source)
                                   : copy_some(source);
    while (*ending == STREAM_OPEN && source->transfer.out_left > 0);
    size_t length = capacity - source->transfer.out_left;
    if (grows_too_far(source, length))
        *ending = STREAM_REFUSED;
    return length;
}

const char *source_damage(const struct source_file *source)
{
    return source->damage;
}

bool source_is_plain_file(const struct source_file *source)
{
    return source->is_regular && !source->gunzip && !source->filter;
}

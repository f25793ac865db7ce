#include "input/unpack.h"

#include "memory/mem.h"

#include <archive.h>
#include <string.h>

static const struct compression {
    const char *name;
    size_t magic_offset;
    const char *magic;
    int filter;
    int (*support)(struct archive *);
} compressions[] = {
    {"zstd", 0, "\x28\xb5\x2f\xfd", ARCHIVE_FILTER_ZSTD, archive_read_support_filter_zstd},
    /* pzstd starts with a skippable frame. */
    {"zstd", 0, "\x50\x2a\x4d\x18", ARCHIVE_FILTER_ZSTD, archive_read_support_filter_zstd},
    {"xz", 0, "\3757zXZ", ARCHIVE_FILTER_XZ, archive_read_support_filter_xz},
    {"bzip2", 4, "1AY&SY", ARCHIVE_FILTER_BZIP2, archive_read_support_filter_bzip2},
};

static la_ssize_t read_supplied(struct archive *archive, void *context, const void **data)
{
    struct unpacker *unpacker = context;
    struct bytes bytes = unpacker->supply(unpacker->context);
    unpacker->supplied += (int64_t)bytes.length;
    unpacker->ran_dry = bytes.length == 0;
    *data = bytes.data;
    return (la_ssize_t)bytes.length;
}

bool unpacker_open(struct unpacker *unpacker)
{
    return archive_read_open(unpacker->archive, unpacker, NULL, read_supplied, NULL) == ARCHIVE_OK;
}

const char *unpacker_complaint(const struct unpacker *unpacker)
{
    const char *complaint = archive_error_string(unpacker->archive);
    return complaint ? complaint : "no cause given";
}

static void note_failure(struct unpacker *unpacker)
{
    struct unpacked_entry *entry = &unpacker->entry;
    entry->ending = unpacker->ran_dry ? STREAM_CUT : STREAM_DAMAGED;
    snprintf(entry->damage, sizeof entry->damage, "unpacking failed (%s)",
             unpacker_complaint(unpacker));
}

static void begin_compressed(struct unpacker *unpacker, const struct compression *compression)
{
    struct archive *archive = unpacker->archive;
    struct archive_entry *only_entry;
    /* A libarchive that lacks the library warns, and would go on to run a program in its place. */
    if (compression->support(archive) != ARCHIVE_OK) {
        unpacker->entry.ending = STREAM_DAMAGED;
        snprintf(unpacker->entry.damage, sizeof unpacker->entry.damage,
                 "libarchive was built without %s", compression->name);
        return;
    }
    /* Naming the filter stops libarchive from adding more filters, whose output nothing would
     * count. */
    if (archive_read_append_filter(archive, compression->filter) != ARCHIVE_OK ||
        archive_read_support_format_raw(archive) != ARCHIVE_OK || !unpacker_open(unpacker) ||
        archive_read_next_header(archive, &only_entry) != ARCHIVE_OK)
        note_failure(unpacker);
}

struct unpacker *unpacker_of_compressed(struct bytes head, supplier *supply, void *context)
{
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        const struct compression *compression = &compressions[i];
        if (!bytes_hold(head, compression->magic_offset, compression->magic,
                        strlen(compression->magic)))
            continue;
        struct unpacker *unpacker = mem_zeroed(1, sizeof *unpacker);
        *unpacker = (struct unpacker){mem_require(archive_read_new()), supply, context};
        begin_compressed(unpacker, compression);
        return unpacker;
    }
    return NULL;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (unpacker)
        archive_read_free(unpacker->archive);
    mem_free(unpacker);
}

/* The bzip2 filter takes a damaged header of a later stream for the end of the file. */
static bool stopped_early(const struct unpacker *unpacker)
{
    return archive_filter_code(unpacker->archive, 0) == ARCHIVE_FILTER_BZIP2 &&
           archive_filter_bytes(unpacker->archive, -1) < unpacker->supplied;
}

static void next_block(struct unpacker *unpacker)
{
    struct unpacked_entry *entry = &unpacker->entry;
    const void *data = NULL;
    size_t length = 0;
    la_int64_t offset = entry->position;
    int result = archive_read_data_block(unpacker->archive, &data, &length, &offset);
    if (result != ARCHIVE_OK && result != ARCHIVE_EOF) {
        note_failure(unpacker);
        return;
    }
    entry->block = (struct bytes){data, result == ARCHIVE_OK ? length : 0};
    entry->block_offset = offset;
    if (result == ARCHIVE_EOF)
        entry->ending = stopped_early(unpacker) ? STREAM_CUT : STREAM_COMPLETE;
}

static size_t take_some(struct unpacked_entry *entry, uint8_t *out, size_t capacity)
{
    size_t count = MIN(entry->block.length, capacity);
    if (entry->position < entry->block_offset) {
        count = (size_t)MIN(entry->block_offset - entry->position, (int64_t)capacity);
        memset(out, 0, count);
    } else {
        memcpy(out, entry->block.data, count);
        entry->block = (struct bytes){entry->block.data + count, entry->block.length - count};
    }
    entry->position += (int64_t)count;
    return count;
}

size_t unpacker_read(struct unpacker *unpacker, uint8_t *out, size_t capacity,
                     enum stream_end *ending)
{
    struct unpacked_entry *entry = &unpacker->entry;
    size_t length = 0;
    *ending = STREAM_OPEN;
    while (length < capacity && *ending == STREAM_OPEN) {
        if (entry->block.length > 0 || entry->position < entry->block_offset)
            length += take_some(entry, out + length, capacity - length);
        else if (entry->ending == STREAM_OPEN)
            next_block(unpacker);
        else
            *ending = entry->ending;
    }
    return length;
}

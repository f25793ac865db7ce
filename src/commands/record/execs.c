#include "commands/record/execs.h"

#include "containers/map.h"
#include "input/unpack.h"

#include <sys/statvfs.h>
#include <unistd.h>

/* From linux/perf_event.h, and from perf's util/header.h and perf/event.h. */
enum {
    RECORD_COMM = 3,
    RECORD_MMAP2 = 10,
    RECORD_ROUND = 68,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83
};
enum { MISC_COMM_EXEC = 1 << 13, HEADER_BYTES = 8, DATA_SECTION_OFFSET = 40 };

union record {
    struct {
        uint32_t type;
        uint16_t misc, size;
        uint32_t pid, tid;
        uint64_t start, length; /* these and the later fields belong to an MMAP2 */
        uint8_t identity[40];
        char path[sizeof "[stack]"];
    };
    uint8_t bytes[UINT16_MAX];
};

struct section {
    uint64_t offset, size;
};

struct walk {
    int file;
    uint64_t at, left;
    bool is_ended;
    union record record;
};

static struct section data_section(int file)
{
    struct section data;
    bool has_header = pread(file, &data, sizeof data, DATA_SECTION_OFFSET) == sizeof data;
    return has_header ? data : (struct section){0};
}

static void walk_begin(struct walk *walk, int file)
{
    struct section data = data_section(file);
    *walk = (struct walk){file, data.offset, data.size};
}

static bool walk_next(struct walk *walk)
{
    union record *record = &walk->record;
    if (pread(walk->file, record, HEADER_BYTES, (off_t)walk->at) != HEADER_BYTES ||
        record->size < HEADER_BYTES || record->size > walk->left ||
        pread(walk->file, record, record->size, (off_t)walk->at) != record->size)
        return false;
    walk->at += record->size;
    walk->left -= record->size;
    return true;
}

static bool is_exec(const union record *record)
{
    return record->type == RECORD_COMM && record->misc & MISC_COMM_EXEC;
}

/* The compressed records are the parts of one zstd stream. */
static struct bytes next_packed(void *context)
{
    struct walk *walk = context;
    const union record *record = &walk->record;
    while (walk_next(walk)) {
        uint64_t length;
        memcpy(&length, record->bytes + HEADER_BYTES, sizeof length);
        if (record->type == RECORD_COMPRESSED && record->size > HEADER_BYTES)
            return (struct bytes){record->bytes + HEADER_BYTES,
                                  (size_t)record->size - HEADER_BYTES};
        size_t start = HEADER_BYTES + sizeof length;
        if (record->type == RECORD_COMPRESSED2 && record->size > start)
            return (struct bytes){record->bytes + start, (size_t)MIN(length, record->size - start)};
    }
    /* perf never ends the stream. Without a last block, libarchive would hold back its tail. */
    static const uint8_t last_block[] = {1, 0, 0};
    bool was_ended = walk->is_ended;
    walk->is_ended = true;
    return (struct bytes){last_block, was_ended ? 0 : sizeof last_block};
}

static bool unpack(struct unpacker *unpacker, uint8_t *out, size_t length)
{
    enum stream_end ending = STREAM_OPEN;
    size_t done = 0;
    while (done < length && ending == STREAM_OPEN)
        done += unpacker_read(unpacker, out + done, length - done, &ending);
    return done == length;
}

struct packed {
    size_t execs;
    uint64_t unpacked_bytes;
};

/* Counts what the compressed records hold, and writes it to `copy` unless that is NULL. */
static struct packed unpack_all(int raw, FILE *copy)
{
    struct packed packed = {0};
    struct walk first, walk;
    walk_begin(&first, raw);
    walk_begin(&walk, raw);
    struct unpacker *unpacker = unpacker_of_compressed(next_packed(&first), next_packed, &walk);
    union record record;
    while (unpacker && unpack(unpacker, record.bytes, HEADER_BYTES) &&
           record.size >= HEADER_BYTES &&
           unpack(unpacker, record.bytes + HEADER_BYTES, (size_t)record.size - HEADER_BYTES)) {
        packed.execs += is_exec(&record);
        packed.unpacked_bytes += record.size;
        if (copy)
            fwrite(record.bytes, 1, record.size, copy);
    }
    bool is_whole = unpacker && unpacker->entry.ending == STREAM_COMPLETE;
    unpacker_free(unpacker);
    return is_whole ? packed : (struct packed){0};
}

/* Unpacking loses where the rounds ended. Without rounds, perf sorts all the events at once. */
static void copy_plain_records(FILE *raw)
{
    struct walk walk;
    for (walk_begin(&walk, fileno(raw)); walk_next(&walk);) {
        uint32_t type = walk.record.type;
        if (type != RECORD_ROUND && type != RECORD_COMPRESSED && type != RECORD_COMPRESSED2)
            fwrite(walk.record.bytes, 1, walk.record.size, raw);
    }
}

/*
 * Appends a plain data section, and only then points the header to it. The table of up to 256 other
 * sections must follow the data, but the sections themselves stay where they are.
 */
static bool append_unpacked(FILE *raw)
{
    struct section old = data_section(fileno(raw)), table[256] = {0};
    if (pread(fileno(raw), table, sizeof table, (off_t)(old.offset + old.size)) < 0 ||
        fseeko(raw, 0, SEEK_END) != 0)
        return false;
    while (ftello(raw) % HEADER_BYTES != 0 && !ferror(raw))
        fputc(0, raw);
    struct section data = {(uint64_t)ftello(raw)};
    copy_plain_records(raw);
    bool is_whole = unpack_all(fileno(raw), raw).unpacked_bytes > 0;
    data.size = (uint64_t)ftello(raw) - data.offset;
    fwrite(table, 1, sizeof table, raw);
    return is_whole && fflush(raw) == 0 && !ferror(raw) &&
           pwrite(fileno(raw), &data, sizeof data, DATA_SECTION_OFFSET) == sizeof data;
}

static void stretch_new_stacks(int raw)
{
    struct map just_after_exec = {0}; /* by pid */
    struct walk walk;
    union record *record = &walk.record;
    for (walk_begin(&walk, raw); walk_next(&walk);) {
        if (is_exec(record))
            map_put(&just_after_exec, record->pid, true);
        if (record->type != RECORD_MMAP2 || !map_get(&just_after_exec, record->pid))
            continue;
        map_remove(&just_after_exec, record->pid);
        if (memcmp(record->path, "[stack]", sizeof record->path) != 0)
            continue;
        record->length += record->start;
        record->start = 0;
        if (pwrite(raw, record, record->size, (off_t)(walk.at - record->size)) < 0)
            break;
    }
    map_release(&just_after_exec);
}

bool execs_drop_old_maps(FILE *raw, size_t own_execs)
{
    struct packed packed = unpack_all(fileno(raw), NULL);
    if (packed.execs > own_execs) {
        struct statvfs disk;
        if (fstatvfs(fileno(raw), &disk) != 0 ||
            packed.unpacked_bytes > (uint64_t)disk.f_bavail * disk.f_frsize / 2 ||
            !append_unpacked(raw))
            return false;
    }
    stretch_new_stacks(fileno(raw));
    return true;
}

#include "readers/jfr/jfr.h"

#include "readers/jfr/reading.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum { HEADER_BYTES = 68, READ_VERSION = 2 };

/* Chunks whose clocks differ by more than this come from different JVMs. */
#define MOST_DRIFT_NS (100 * MILLISECOND)

#define USE_SETTINGS "record with t9's settings: jcmd PID JFR.start settings=/path/to/t9.jfc"

static const char magic[] = "FLR";

static const struct format jfr_format = {
    .name = "JFR",
    .traits = {.runtime_kind = "jvm", .preemptive = true, .polls_inferred = true},
    .remedies =
        {
            [FEATURE_WAITS] = USE_SETTINGS,
            [FEATURE_SHORT_WAITS] = USE_SETTINGS,
            [FEATURE_CPU_SAMPLES] = USE_SETTINGS,
            [FEATURE_GC_PAUSES] = USE_SETTINGS,
            [FEATURE_ALLOCATIONS] = USE_SETTINGS,
            [FEATURE_SPANS] = "begin and commit a jdk.jfr.Event of your own around each request",
        },
    .settle = infer_runs,
};

static bool recognises(struct bytes head)
{
    return bytes_start_with(head, magic, sizeof magic);
}

static uint64_t big_endian(struct bytes bytes, size_t offset, size_t width)
{
    return __builtin_bswap64(bytes_uint(bytes.data + offset, width)) >> (64 - 8 * width);
}

static bool check_version(struct bytes head, struct error *err)
{
    int major = head.length < 8 ? READ_VERSION : (int)big_endian(head, 4, 2);
    if (major == READ_VERSION)
        return true;
    if (major > READ_VERSION)
        return FAIL(err, STATUS_IO,
                    "is a JFR file of format %d, and this t9 reads format %d; upgrade t9", major,
                    READ_VERSION);
    return FAIL(err, STATUS_IO,
                "is a JFR file of format %d.%d, from %s; record with JDK 11 or later, or open this "
                "one in Mission Control",
                major, (int)big_endian(head, 6, 2), major ? "JDK 9 or 10" : "Oracle's JDK 7 or 8");
}

static bool is_time(int64_t ns)
{
    return ns >= 0 && ns < LATEST_TIME;
}

/* False if the bytes are no header. */
static bool read_header(struct bytes head, struct chunk_header *header)
{
    if (head.length < HEADER_BYTES || !recognises(head) || big_endian(head, 4, 2) != READ_VERSION)
        return false;
    *header =
        (struct chunk_header){(int64_t)big_endian(head, 8, 8),  (int64_t)big_endian(head, 32, 8),
                              (int64_t)big_endian(head, 40, 8), (int64_t)big_endian(head, 48, 8),
                              (int64_t)big_endian(head, 56, 8), head.data[64] == 0};
    /* JDK 11 fills the header in when it closes the chunk. */
    if (header->bytes == 0)
        *header = (struct chunk_header){INT64_MAX, .ticks_per_second = SECOND};
    return header->bytes >= HEADER_BYTES && is_time(header->wall_ns) && header->dur_ns >= 0 &&
           header->dur_ns < LATEST_TIME / 8 && header->ticks_per_second > 0;
}

static void start_reading(struct jfr_reading *reading, struct recording *recording,
                          const char *path)
{
    static const char *const stop_reasons[WAIT_KINDS] = {"monitor", "wait",   "park",
                                                         "sleep",   "socket", "file"};
    *reading = (struct jfr_reading){recording, recording_add_capture(recording, &jfr_format, path),
                                    .java = strings_add(recording->strings, "java"),
                                    .shortest_wait_ns = INT64_MAX};
    for (size_t i = 0; i < WAIT_KINDS; i++)
        reading->stop_reasons[i] = strings_add(recording->strings, stop_reasons[i]);
}

static void finish_reading(struct jfr_reading *reading)
{
    finish_events(reading);
    finish_settings(reading);
    VEC_RELEASE(reading->threads);
    map_release(&reading->thread_numbers);
    map_release(&reading->known_frames);
    VEC_RELEASE(reading->methods);
    VEC_RELEASE(reading->limits);
    VEC_RELEASE(reading->buffer_allocations);
    VEC_RELEASE(reading->collections);
    buf_release(&reading->text);
    VEC_RELEASE(reading->keys);
}

/* Times count from the start of the JVM, as its ticks do. */
static int64_t start_of_chunk(const struct chunk_header *header)
{
    return MIN(MAX(ticks_to_ns(header, header->ticks), 0), LATEST_TIME / 8);
}

static bool continues(const struct capture *capture, const struct chunk_header *header)
{
    int64_t offset_ns = header->wall_ns - start_of_chunk(header);
    return capture->process.start_ns == NULL_INT || header->wall_ns == capture->segment.closes_ns ||
           (header->wall_ns < capture->segment.closes_ns + MOST_DRIFT_NS &&
            llabs(offset_ns - capture->process.wall_offset_ns) < MOST_DRIFT_NS);
}

static bool is_profilers(const struct jfr_chunk *chunk)
{
    VEC_EACH (type, chunk->types) {
        if (text_starts_with(type->name, "profiler."))
            return true;
    }
    return false;
}

/* With jfrsync, async-profiler appends chunks that cover the JVM's time again, by another clock. */
static bool accompanies(const struct jfr_reading *reading, const struct jfr_chunk *chunk)
{
    const struct segment_name *segment = &reading->capture->segment;
    return reading->has_jvms_chunk && is_profilers(chunk) &&
           reading->header.wall_ns > segment->opens_ns - MOST_DRIFT_NS &&
           reading->header.wall_ns < segment->closes_ns;
}

static void note_times(struct jfr_reading *reading)
{
    struct capture *capture = reading->capture;
    const struct chunk_header *header = &reading->header;
    reading->chunk_start_ns = start_of_chunk(header);
    if (capture->process.start_ns == NULL_INT) {
        capture->fingerprint = hash_mix((uint64_t)header->wall_ns) + (uint64_t)header->ticks;
        capture->segment.boot_id = reading->java;
        capture->segment.opens_ns = header->wall_ns;
    }
    capture->segment.closes_ns = MAX(capture->segment.closes_ns, header->wall_ns + header->dur_ns);
    capture->process.wall_offset_ns = header->wall_ns - reading->chunk_start_ns;
    capture_note_time(capture, reading->chunk_start_ns);
}

/* Gives the chunk to the process that it belongs to, and places it on that process's clock. */
static void adopt(struct jfr_reading *reading, const struct jfr_chunk *chunk)
{
    struct chunk_header header = reading->header;
    if (accompanies(reading, chunk)) {
        int64_t start_ns = header.wall_ns - reading->capture->process.wall_offset_ns;
        reading->chunk_start_ns = MIN(MAX(start_ns, 0), LATEST_TIME / 8);
        return;
    }
    if (header.wall_ns && !continues(reading->capture, &header)) {
        const char *path =
            strings_get(reading->capture->strings, reading->capture->inputs.items[0].path);
        finish_reading(reading);
        start_reading(reading, reading->recording, path);
        reading->header = header;
    }
    reading->has_jvms_chunk |= !is_profilers(chunk);
    note_times(reading);
}

/*
 * Dumps of one recording share chunks, and a copy of a chunk may be cut or unfinished. A chunk only
 * grows, so this returns how many of its bytes were read before, or 0 to read it whole.
 */
static size_t take_repeat(struct jfr_reading *reading, size_t length)
{
    struct capture *capture = reading->capture;
    struct map *parts = &reading->recording->parts_read;
    uint64_t key = hash_mix((uint64_t)reading->header.wall_ns) + (uint64_t)reading->header.ticks;
    str_id path = map_get(parts, key), own_path = capture->inputs.items[0].path;
    size_t known = map_get(parts, ~key);
    if (!reading->header.wall_ns)
        return 0;
    if (length > known) {
        map_put(parts, key, own_path);
        map_put(parts, ~key, (uint32_t)MIN(length, UINT32_MAX));
    }
    /* Of two files that start alike, the loader keeps the fuller. */
    if (!path || (length > known && path != own_path))
        return 0;
    capture_add_problem(capture, "duplicate", 1, NULL_INT, "a chunk is also in %s, and counts once",
                        strings_get(capture->strings, path));
    return known;
}

/* The constants of the skipped part are still needed, so only its events are skipped. */
static void skip_events_before(struct jfr_chunk *chunk, const uint8_t *first)
{
    struct cursor records = cursor_over(chunk->records);
    while (records.at < first && records.at < records.end)
        jfr_next_record(&records);
    chunk->records = (struct bytes){records.at, (size_t)(records.end - records.at)};
}

static void note_damage(struct capture *capture, int64_t count, int64_t offset, const char *what)
{
    capture_note_loss(capture);
    capture_add_problem(capture, "corrupt", count, offset, "the chunk at byte %" PRId64 " %s",
                        offset, what);
}

/* Gives the length of the records that are whole. */
static size_t read_chunk(struct jfr_reading *reading, struct bytes bytes, int64_t offset,
                         size_t known)
{
    struct bytes body = {bytes.data + HEADER_BYTES, bytes.length - HEADER_BYTES};
    bool is_whole = (int64_t)bytes.length == reading->header.bytes;
    enum cursor_fault fault;
    struct jfr_chunk chunk;
    bool has_types = jfr_chunk_open(&chunk, body, &fault);
    size_t length = chunk.records.length;
    if (has_types)
        adopt(reading, &chunk);
    reading->chunk = chunk;
    struct capture *capture = reading->capture;
    if (has_types) {
        skip_events_before(&reading->chunk, bytes.data + known);
        read_events(reading);
        if (is_whole)
            capture_note_time(capture, reading->chunk_start_ns + reading->header.dur_ns);
    } else if (!is_whole || !reading->header.is_finished) {
        capture_add_problem(capture, "truncated", 1, offset,
                            "the chunk at byte %" PRId64
                            " ends before its metadata, so none of its events can be read",
                            offset);
    } else {
        note_damage(capture, 1, offset, "has no readable metadata, and is skipped");
    }
    if (fault == CURSOR_INVALID || (fault && is_whole))
        note_damage(capture, 1, offset, "has a record of a wrong size; the rest of it is skipped");
    if (reading->chunk.malformed > 0)
        note_damage(capture, reading->chunk.malformed, offset,
                    "has records that do not decode, which are skipped");
    jfr_chunk_release(&reading->chunk);
    map_release(&reading->wait_chains);
    return length;
}

/* Steps to the next chunk, or to the end. */
static void skip_to_chunk(struct stream *stream)
{
    struct chunk_header unused;
    for (struct bytes head; (head = stream_peek(stream, HEADER_BYTES)).length > 0;) {
        if (read_header(head, &unused))
            return;
        const uint8_t *next = memchr(head.data + 1, *magic, head.length - 1);
        stream_consume(stream, next ? (size_t)(next - head.data) : head.length);
    }
}

/* Gives the offset at which the file is cut, or NULL_INT. */
static int64_t take_chunk(struct jfr_reading *reading, struct stream *stream)
{
    const struct chunk_header *header = &reading->header;
    int64_t offset = stream_offset(stream);
    struct bytes bytes = stream_peek(stream, (size_t)header->bytes);
    bytes.length = MIN(bytes.length, (size_t)header->bytes);
    size_t known = take_repeat(reading, bytes.length);
    size_t whole = known < bytes.length ? read_chunk(reading, bytes, offset, known) : 0;
    stream_consume(stream, bytes.length);
    if ((int64_t)bytes.length < header->bytes)
        return offset + HEADER_BYTES + (int64_t)whole;
    if (!header->is_finished) {
        /* What the JVM wrote after its last flush refers to constants that it had not written. */
        capture_add_problem(reading->capture, "unclean_seal", 1, offset,
                            "the JVM had not finished the file; it is read up to its last flush");
        skip_to_chunk(stream);
    }
    return NULL_INT;
}

static bool read_file(struct stream *stream, const char *path, struct recording *recording,
                      struct error *err)
{
    if (!check_version(stream_peek(stream, HEADER_BYTES), err))
        return false;
    struct jfr_reading reading;
    int64_t cut_offset = NULL_INT;
    start_reading(&reading, recording, path);
    for (struct bytes head; (head = stream_peek(stream, HEADER_BYTES)).length > 0;) {
        if (head.length < HEADER_BYTES) {
            cut_offset = stream_offset(stream);
            break;
        }
        if (!read_header(head, &reading.header)) {
            note_damage(reading.capture, 1, stream_offset(stream), "has no header, and is skipped");
            skip_to_chunk(stream);
            continue;
        }
        cut_offset = take_chunk(&reading, stream);
    }
    reader_note_ending(reading.capture, stream, cut_offset);
    finish_reading(&reading);
    return true;
}

const struct reader jfr_reader = {recognises, read_file};

/* Records have no lengths, so nothing after a malformed one can be read. */
#include "base/limits.h"
#include "readers/stackpulse/spool.h"
#include "text/units.h"

enum tag {
    TAG_MAPPING = 1,
    TAG_FRAME,
    TAG_NODE,
    TAG_THREAD,
    TAG_SAMPLE,
    TAG_PYTHON_STATUS,
    TAG_RETIRE_PROCESS,
    TAG_RETIRE_MAPPING, /* from version 2 */
    TAG_JIT_MAPPING,    /* from version 4 */
};

/* An even kind is twice the id of a mapping. */
enum { FRAME_USER = 1, FRAME_KERNEL = 3, FRAME_TRUNCATION = 5 };

enum { MOST_JIT_SYMBOLS = 1 << 20 };

/* The recording program picks the start time. A time before 2001 comes from some other clock. */
#define EARLIEST_DATE_US UINT64_C(1000000000000000)

struct decoder {
    struct spool *spool;
    struct cursor in;
    uint64_t start_us;
    int64_t clock_ns;
};

/* Returns false if the record is cut or malformed so far. Only a whole record changes the spool. */
static bool require(struct cursor *in, bool condition)
{
    if (!condition)
        cursor_fail(in, CURSOR_INVALID);
    return !in->fault;
}

static uint64_t take_below(struct cursor *in, uint64_t limit)
{
    uint64_t value = cursor_leb128(in);
    return require(in, value < limit) ? value : 0;
}

static int64_t take_signed(struct cursor *in)
{
    uint64_t zigzag = cursor_leb128(in);
    return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

static int32_t take_pid(struct cursor *in)
{
    int64_t pid = take_signed(in);
    return require(in, pid >= INT32_MIN && pid <= INT32_MAX) ? (int32_t)pid : 0;
}

static struct bytes take_text(struct cursor *in)
{
    return cursor_take(in, take_below(in, LONGEST_TEXT_BYTES + 1));
}

static void take_next_id(struct cursor *in, size_t count)
{
    require(in, take_below(in, SPOOL_NONE) == count);
}

/* Reads a moment on both clocks, if the recorder noted one, and returns the difference. */
static int64_t take_wall_offset(struct cursor *in)
{
    if (!take_below(in, 2))
        return NULL_INT;
    int64_t monotonic_ns = (int64_t)take_below(in, LATEST_TIME);
    int64_t sign = take_signed(in);
    uint64_t seconds = cursor_leb128(in);
    int64_t nanoseconds = (int64_t)take_below(in, SECOND);
    if (!require(in, sign == 1 || sign == -1) || seconds >= LATEST_TIME / SECOND)
        return NULL_INT;
    return sign * ((int64_t)seconds * SECOND + nanoseconds) - monotonic_ns;
}

static void decode_header(struct decoder *decoder)
{
    struct spool *spool = decoder->spool;
    struct cursor *in = &decoder->in;
    struct bytes magic = cursor_take(in, SPOOL_MAGIC_BYTES);
    if (in->fault)
        return;
    spool->version = magic.data[SPOOL_VERSION_AT] - '0';
    decoder->start_us = cursor_leb128(in);
    int64_t unit_ns = spool->version >= 4 ? 1 : MICROSECOND;
    int64_t interval = (int64_t)take_below(in, (uint64_t)(LATEST_TIME / unit_ns));
    spool->interval_ns = interval ? interval * unit_ns : NULL_INT;
    spool->wall_offset_ns = spool->version >= 4 ? take_wall_offset(in) : NULL_INT;
}

static void take_jit_symbols(struct decoder *decoder, struct spool_mapping *mapping)
{
    struct cursor *in = &decoder->in;
    struct strings *names = &decoder->spool->jit_names;
    for (uint64_t left = take_below(in, MOST_JIT_SYMBOLS); left > 0; left--) {
        uint64_t start = cursor_leb128(in);
        uint64_t end = cursor_leb128(in);
        struct bytes name = take_text(in);
        if (!require(in, mapping->start <= start && start < end && end <= mapping->end))
            return;
        str_id id = strings_add_text(names, (const char *)name.data, name.length);
        ranges_add(&mapping->jit_symbols, start, end, strings_get(names, id), NULL);
    }
    ranges_sort(&mapping->jit_symbols);
}

static void add_mapping(struct spool *spool, struct spool_mapping mapping, int32_t pid)
{
    /* Registered JIT code may overlap another mapping, so it is found only by id, not by
     * address. */
    if (!mapping.is_kernel && !mapping.is_jit) {
        mapping.previous = map_get(&spool->newest_mappings, (uint32_t)pid) - 1;
        map_put(&spool->newest_mappings, (uint32_t)pid, (uint32_t)spool->mappings.count + 1);
    }
    VEC_ADD(spool->mappings, mapping);
}

static void decode_mapping(struct decoder *decoder, bool is_jit)
{
    struct spool *spool = decoder->spool;
    struct cursor *in = &decoder->in;
    struct spool_mapping mapping = {
        .previous = SPOOL_NONE, .retired_at = SPOOL_NONE, .is_jit = is_jit};
    take_next_id(in, spool->mappings.count);
    int32_t pid = take_pid(in);
    mapping.start = cursor_leb128(in);
    mapping.end = cursor_leb128(in);
    mapping.file_offset = cursor_leb128(in);
    mapping.inode = cursor_leb128(in);
    for (int i = 0; spool->version >= 3 && i < 3; i++)
        cursor_leb128(in); /* the device's two numbers, and the inode's generation */
    mapping.is_kernel = cursor_uint(in, 1);
    struct bytes path = take_text(in);
    if (is_jit)
        take_jit_symbols(decoder, &mapping);
    if (!require(in, mapping.start <= mapping.end)) {
        ranges_release(&mapping.jit_symbols);
        return;
    }
    mapping.path = mem_copy_text((const char *)path.data, path.length);
    add_mapping(spool, mapping, pid);
}

/* Turns the frame's address from an offset in the mapped file into an address in memory. */
static void place_in_mapping(struct decoder *decoder, struct spool_frame *frame, uint64_t id)
{
    if (!require(&decoder->in, id < decoder->spool->mappings.count))
        return;
    const struct spool_mapping *mapping = &decoder->spool->mappings.items[id];
    uint64_t distance = frame->address - mapping->file_offset;
    require(&decoder->in,
            frame->address >= mapping->file_offset && distance < mapping->end - mapping->start);
    frame->address = mapping->start + distance;
    frame->mapping = (uint32_t)id;
    frame->kind = mapping->is_kernel ? SPOOL_KERNEL_FRAME : SPOOL_USER_FRAME;
}

static void decode_frame(struct decoder *decoder)
{
    struct spool *spool = decoder->spool;
    struct cursor *in = &decoder->in;
    take_next_id(in, spool->frames.count);
    uint64_t kind = cursor_leb128(in);
    struct spool_frame frame = {cursor_leb128(in), SPOOL_NONE, (uint32_t)spool->mappings.count};
    if (kind % 2 == 0)
        place_in_mapping(decoder, &frame, kind / 2);
    else if (kind == FRAME_KERNEL)
        frame.kind = SPOOL_KERNEL_FRAME;
    else if (kind == FRAME_TRUNCATION && frame.address == 0)
        frame.kind = SPOOL_TRUNCATION;
    else
        require(in, kind == FRAME_USER);
    if (!in->fault)
        VEC_ADD(spool->frames, frame);
}

static void decode_node(struct spool *spool, struct cursor *in)
{
    take_next_id(in, spool->nodes.count);
    uint64_t parent = cursor_leb128(in);
    uint64_t frame = take_below(in, spool->frames.count);
    if (require(in, parent == SPOOL_NONE || parent < spool->nodes.count))
        VEC_PUSH(spool->nodes, (uint32_t)parent, (uint32_t)frame);
}

static void decode_thread(struct spool *spool, struct cursor *in)
{
    take_next_id(in, spool->threads.count);
    int32_t pid = take_pid(in);
    uint64_t tid = cursor_leb128(in);
    if (require(in, tid <= UINT32_MAX))
        VEC_PUSH(spool->threads, pid, (uint32_t)tid);
}

/* Without a moment on both clocks, the first sample is taken to be at the header's start time. */
static void estimate_wall_offset(struct decoder *decoder)
{
    if (decoder->start_us >= EARLIEST_DATE_US && decoder->start_us < LATEST_TIME / MICROSECOND)
        decoder->spool->wall_offset_ns =
            (int64_t)decoder->start_us * MICROSECOND - decoder->clock_ns;
}

static void decode_sample(struct decoder *decoder)
{
    struct spool *spool = decoder->spool;
    struct cursor *in = &decoder->in;
    uint64_t ts_ns = (uint64_t)decoder->clock_ns + (uint64_t)take_signed(in);
    uint64_t thread_id = take_below(in, spool->threads.count);
    uint64_t leaf = take_below(in, spool->nodes.count);
    if (!require(in, ts_ns < LATEST_TIME))
        return;
    decoder->clock_ns = (int64_t)ts_ns;
    spool->start_ns =
        spool->samples.count ? MIN(spool->start_ns, decoder->clock_ns) : decoder->clock_ns;
    spool->end_ns = MAX(spool->end_ns, decoder->clock_ns);
    if (spool->samples.count == 0 && spool->wall_offset_ns == NULL_INT)
        estimate_wall_offset(decoder);
    struct spool_thread thread = spool->threads.items[thread_id];
    VEC_PUSH(spool->samples, decoder->clock_ns, thread.pid, thread.tid, (uint32_t)leaf);
}

/* The status is not needed, because the frames show where Python runs. */
static void skip_python_status(struct cursor *in)
{
    cursor_leb128(in);
    take_pid(in);
    cursor_uint(in, 1);
}

static void retire(const struct spool *spool, struct spool_mapping *mapping)
{
    mapping->retired_at = MIN(mapping->retired_at, (uint32_t)spool->frames.count);
}

static void decode_retired_mapping(struct spool *spool, struct cursor *in)
{
    uint64_t id = take_below(in, spool->mappings.count);
    if (!in->fault)
        retire(spool, &spool->mappings.items[id]);
}

static void decode_retired_process(struct spool *spool, struct cursor *in)
{
    uint32_t newest = map_get(&spool->newest_mappings, (uint32_t)take_pid(in)) - 1;
    if (in->fault || newest == SPOOL_NONE)
        return;
    struct spool_mapping *mappings = spool->mappings.items;
    for (uint32_t id = newest; id != SPOOL_NONE && !mappings[id].is_last_of_program;
         id = mappings[id].previous)
        retire(spool, &mappings[id]);
    mappings[newest].is_last_of_program = true;
}

static void decode_record(struct decoder *decoder)
{
    struct spool *spool = decoder->spool;
    struct cursor *in = &decoder->in;
    uint64_t tag = cursor_uint(in, 1);
    if (tag == TAG_SAMPLE)
        decode_sample(decoder);
    else if (tag == TAG_NODE)
        decode_node(spool, in);
    else if (tag == TAG_FRAME)
        decode_frame(decoder);
    else if (tag == TAG_THREAD)
        decode_thread(spool, in);
    else if (tag == TAG_MAPPING || (tag == TAG_JIT_MAPPING && spool->version >= 4))
        decode_mapping(decoder, tag == TAG_JIT_MAPPING);
    else if (tag == TAG_PYTHON_STATUS)
        skip_python_status(in);
    else if (tag == TAG_RETIRE_PROCESS)
        decode_retired_process(spool, in);
    else if (tag == TAG_RETIRE_MAPPING && spool->version >= 2)
        decode_retired_mapping(spool, in);
    else
        cursor_fail(in, CURSOR_INVALID);
}

/* Decodes a record, and retries with a larger window while it is short and the stream has more. */
static bool consume(struct decoder *decoder, struct stream *stream,
                    void (*decode)(struct decoder *))
{
    struct bytes window = stream_peek(stream, 1);
    for (size_t tried = 0; window.length > tried; window = stream_peek(stream, 2 * tried)) {
        decoder->in = cursor_over(window);
        decode(decoder);
        decoder->spool->fault = decoder->in.fault;
        if (!decoder->in.fault)
            stream_consume(stream, (size_t)(decoder->in.at - window.data));
        if (decoder->in.fault != CURSOR_SHORT)
            return !decoder->in.fault;
        tried = window.length;
    }
    return false;
}

void spool_decode(struct spool *spool, struct stream *stream)
{
    struct decoder decoder = {.spool = spool};
    bool has_more = consume(&decoder, stream, decode_header);
    while (has_more)
        has_more = consume(&decoder, stream, decode_record);
}

void spool_release(struct spool *spool)
{
    VEC_EACH (mapping, spool->mappings) {
        mem_free(mapping->path);
        ranges_release(&mapping->jit_symbols);
    }
    VEC_RELEASE(spool->mappings);
    VEC_RELEASE(spool->frames);
    VEC_RELEASE(spool->nodes);
    VEC_RELEASE(spool->threads);
    VEC_RELEASE(spool->samples);
    map_release(&spool->newest_mappings);
    strings_release(&spool->jit_names);
}

/*
 * Splits the file into batches, and groups them into generations. Since Go 1.26 a mark ends each
 * generation. In older traces, a generation ends where the next one begins or the file ends.
 */
#include "readers/go/reading.h"

#include <inttypes.h>

enum { LONGEST_BATCH = 64 << 10, LONGEST_BATCH_HEADER = 2 + 4 * LONGEST_LEB128 };

struct batch_header {
    uint64_t tag, generation, thread_id, ticks, length;
};

static struct batch_header take_header(struct cursor *cursor)
{
    struct batch_header header = {cursor_uint(cursor, 1)};
    if (header.tag == TAG_END_OF_GENERATION)
        return header;
    if (header.tag == TAG_EXPERIMENTAL_BATCH)
        cursor_take(cursor, 1); /* which experiment */
    else if (header.tag != TAG_BATCH)
        cursor_fail(cursor, CURSOR_INVALID);
    header.generation = cursor_leb128(cursor);
    header.thread_id = cursor_leb128(cursor);
    header.ticks = cursor_leb128(cursor);
    header.length = cursor_leb128(cursor);
    if (header.length > LONGEST_BATCH || header.generation == 0)
        cursor_fail(cursor, CURSOR_INVALID);
    return header;
}

static void keep_batch(struct generation *generation, const struct batch_header *header,
                       struct bytes contents)
{
    if (header->tag != TAG_BATCH || contents.length == 0)
        return;
    VEC_PUSH(generation->batches, header->thread_id, header->ticks, generation->bytes.length,
             contents.length);
    buf_add(&generation->bytes, contents.data, contents.length);
}

/* The file's first generation has the number 0 until its first batch is read. */
static enum ending gather(struct stream *stream, struct generation *generation)
{
    for (;;) {
        struct bytes ahead = stream_peek(stream, LONGEST_BATCH_HEADER + LONGEST_BATCH);
        if (ahead.length == 0)
            return ENDS_WITH_FILE;
        struct cursor cursor = cursor_over(ahead);
        struct batch_header header = take_header(&cursor);
        if (cursor.fault)
            return cursor.fault == CURSOR_SHORT ? ENDS_IN_BATCH : ENDS_IN_NONSENSE;
        if (header.tag == TAG_END_OF_GENERATION) {
            stream_consume(stream, 1);
            return ENDS_WHOLE;
        }
        if (!generation->number)
            generation->number = header.generation;
        if (header.generation != generation->number)
            return header.generation == generation->number + 1 && generation->batches.count > 0
                       ? ENDS_WHOLE
                       : ENDS_IN_NONSENSE;
        size_t present = MIN(header.length, (size_t)(cursor.end - cursor.at));
        keep_batch(generation, &header, cursor_take(&cursor, present));
        if (present < header.length)
            return ENDS_IN_BATCH;
        stream_consume(stream, (size_t)(cursor.at - ahead.data));
    }
}

static void generation_release(struct generation *generation)
{
    buf_release(&generation->bytes);
    VEC_RELEASE(generation->batches);
    VEC_RELEASE(generation->stacks);
    map_release(&generation->strings);
    map_release(&generation->stack_numbers);
}

/* False if the generation shows that part of it is missing or wrong. */
static bool replay_generation(struct go_reading *reading)
{
    read_tables(reading);
    bool is_in_order = replay_events(reading);
    read_samples(reading);
    return is_in_order && reading->generation.has_frequency && reading->generation.has_strings;
}

static void note_damage(struct capture *capture, int64_t offset)
{
    capture_note_loss(capture);
    capture_add_problem(capture, "corrupt", 1, offset,
                        "the trace stops making sense after byte %" PRId64
                        "; what can be put in order up to there is kept",
                        offset);
}

/*
 * Snapshots of a flight recorder share generations. Returns the path of an earlier file that has
 * this generation, or 0.
 */
static str_id first_file_with(struct go_reading *reading, const struct generation *generation)
{
    if (generation->batches.count == 0)
        return 0;
    uint64_t key = hash_bytes(generation->bytes.data, generation->bytes.length) ^
                   hash_mix(generation->batches.items[0].ticks + generation->number);
    str_id path = map_get(&reading->recording->parts_read, key);
    if (!path)
        map_put(&reading->recording->parts_read, key, reading->capture->inputs.items[0].path);
    return path;
}

static void note_repeats(const struct go_reading *reading, int64_t count, str_id path)
{
    const char *other = strings_get(reading->capture->strings, path);
    if (count > 0 && reading->has_events)
        capture_add_problem(reading->capture, "duplicate", count, NULL_INT,
                            "it overlaps %s; what the two share counts once", other);
    else if (count > 0)
        capture_add_problem(reading->capture, "duplicate", 1, NULL_INT,
                            "skipped: it is a copy of %s", other);
}

static void note_ending(struct stream *stream, struct go_reading *reading, bool is_sound,
                        bool marks_ends)
{
    enum ending ending = reading->generation.ending;
    bool is_whole = is_sound && (ending == ENDS_WHOLE || (ending == ENDS_WITH_FILE && !marks_ends));
    end_open_runs(reading, is_whole);
    if (ending == ENDS_IN_NONSENSE)
        note_damage(reading->capture, stream_offset(stream));
    else if (ending == ENDS_WHOLE && !is_sound)
        note_damage(reading->capture, reading->generation.offset);
    else
        reader_note_ending(reading->capture, stream, is_whole ? NULL_INT : stream_offset(stream));
}

bool read_generations(struct stream *stream, struct go_reading *reading, bool marks_ends)
{
    struct generation *generation = &reading->generation;
    bool is_sound = !generation->ending || replay_generation(reading), has_gap = false;
    int64_t repeats = 0;
    str_id repeated_file = 0;
    while (!generation->ending ||
           (generation->ending == ENDS_WHOLE && is_sound && stream_peek(stream, 1).length > 0)) {
        uint64_t number = generation->ending ? generation->number + 1 : 0;
        generation_release(generation);
        *generation = (struct generation){number, stream_offset(stream)};
        generation->ending = gather(stream, generation);
        str_id earlier_file = first_file_with(reading, generation);
        if (earlier_file) {
            repeats++;
            repeated_file = earlier_file;
            has_gap = reading->has_events;
        } else if (has_gap) {
            note_repeats(reading, repeats, repeated_file);
            end_open_runs(reading, true);
            return true;
        } else {
            is_sound = replay_generation(reading);
        }
    }
    note_repeats(reading, repeats, repeated_file);
    note_ending(stream, reading, is_sound, marks_ends);
    generation_release(generation);
    return false;
}

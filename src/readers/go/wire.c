/*
 * Splits the file into batches, and those into generations. Since Go 1.26 a mark ends each
 * generation. Before that the next one's first batch did, or the end of the file.
 */
#include "readers/go/reading.h"

#include <inttypes.h>

enum { LONGEST_BATCH = 64 << 10, LONGEST_BATCH_HEADER = 2 + 4 * LONGEST_LEB128 };

/* Why a generation has no more batches. */
enum ending { ENDS_WHOLE, ENDS_WITH_FILE, ENDS_IN_BATCH, ENDS_IN_NONSENSE };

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

/* A generation's number is 0 until its first batch, if it is the file's first. */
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
static bool replay_generation(struct reading *reading)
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

void read_generations(struct stream *stream, struct reading *reading, bool marks_ends)
{
    struct generation *generation = &reading->generation;
    enum ending ending;
    bool is_sound;
    uint64_t number = 0;
    do {
        generation_release(generation);
        *generation = (struct generation){number, stream_offset(stream)};
        ending = gather(stream, generation);
        is_sound = replay_generation(reading);
        number = generation->number + 1;
    } while (ending == ENDS_WHOLE && is_sound && stream_peek(stream, 1).length > 0);

    bool is_whole = is_sound && (ending == ENDS_WHOLE || (ending == ENDS_WITH_FILE && !marks_ends));
    end_open_runs(reading, is_whole);
    if (ending == ENDS_IN_NONSENSE)
        note_damage(reading->capture, stream_offset(stream));
    else if (ending == ENDS_WHOLE && !is_sound)
        note_damage(reading->capture, generation->offset);
    else
        reader_note_ending(reading->capture, stream, is_whole ? NULL_INT : stream_offset(stream));
    generation_release(generation);
}

/*
 * The header points to the last metadata and the last checkpoint, but a cut file has lost both. So
 * the records are walked from the front.
 */
#include "readers/jfr/chunk.h"

static void read_pool(struct jfr_chunk *chunk, struct cursor *cursor)
{
    struct jfr_field field = {.type = jfr_type_of(chunk, jfr_integer(cursor))};
    if (!field.type)
        cursor_fail(cursor, CURSOR_INVALID);
    for (uint64_t left = jfr_integer(cursor); left > 0 && field.type; left--) {
        uint64_t key = jfr_integer(cursor);
        struct jfr_value value = jfr_take_value(cursor, &field);
        if (cursor->fault)
            return;
        struct jfr_type *type = field.type;
        if (map_index(&type->constant_numbers, key, type->constants.count) == type->constants.count)
            VEC_PUSH(type->constants, value.at);
    }
}

static void read_checkpoint(struct jfr_chunk *chunk, struct cursor cursor)
{
    jfr_integer(&cursor);    /* its time */
    jfr_integer(&cursor);    /* its duration */
    jfr_integer(&cursor);    /* the distance to the one before */
    cursor_uint(&cursor, 1); /* why it was written */
    for (uint64_t left = jfr_integer(&cursor); left > 0 && !cursor.fault; left--)
        read_pool(chunk, &cursor);
    chunk->malformed += cursor.fault != CURSOR_OK;
}

bool jfr_chunk_open(struct jfr_chunk *chunk, struct bytes body, enum cursor_fault *fault)
{
    VEC(struct cursor) checkpoints = {0};
    struct cursor records = cursor_over(body), metadata = {.fault = CURSOR_SHORT};
    *chunk = (struct jfr_chunk){.records = {body.data, 0}};
    while (records.at < records.end) {
        struct cursor record = jfr_next_record(&records);
        if (records.fault)
            break;
        chunk->records.length = (size_t)(records.at - body.data);
        uint64_t type = jfr_integer(&record);
        if (type == JFR_METADATA)
            metadata = record; /* each metadata record repeats the earlier ones */
        else if (type == JFR_CHECKPOINT)
            VEC_ADD(checkpoints, record);
    }
    *fault = records.fault;
    bool has_types = !metadata.fault && jfr_read_metadata(chunk, &metadata);
    /* A key's first constant wins, as in the JDK, which reads checkpoints backwards. */
    for (size_t i = 0; has_types && i < checkpoints.count; i++)
        read_checkpoint(chunk, checkpoints.items[i]);
    VEC_RELEASE(checkpoints);
    return has_types;
}

void jfr_chunk_release(struct jfr_chunk *chunk)
{
    VEC_EACH (type, chunk->types) {
        VEC_RELEASE(type->fields);
        VEC_RELEASE(type->constants);
        map_release(&type->constant_numbers);
    }
    VEC_RELEASE(chunk->types);
    map_release(&chunk->type_numbers);
    interner_release(&chunk->texts);
}

/* Decodes fields by the types that the metadata declares. */
#include "base/limits.h"
#include "memory/growth.h"
#include "readers/jfr/chunk.h"
#include "text/text.h"

#include <string.h>

enum { STRING_NULL, STRING_EMPTY, STRING_CONSTANT, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

static struct jfr_constant *find_constant(const struct jfr_type *type, uint64_t key)
{
    uint32_t number = type ? map_get(&type->constant_numbers, key) : 0;
    return number ? &type->constants.items[number - 1] : NULL;
}

struct jfr_constant *jfr_constant_of(struct jfr_value value)
{
    return value.field && value.field->is_constant && !value.field->is_array
               ? find_constant(value.field->type, value.number)
               : NULL;
}

static void take_utf16(struct cursor *cursor, struct buf *out)
{
    for (uint64_t left = jfr_integer(cursor); left > 0 && !cursor->fault; left--) {
        uint32_t character = (uint16_t)jfr_integer(cursor);
        struct cursor ahead = *cursor;
        if (out && left > 1 && text_join_surrogates(&character, (uint16_t)jfr_integer(&ahead))) {
            *cursor = ahead;
            left--;
        }
        if (out)
            text_add_character(out, character);
    }
}

bool jfr_take_string(struct cursor *cursor, const struct jfr_type *strings, struct buf *out)
{
    uint64_t encoding = cursor_uint(cursor, 1);
    if (encoding == STRING_CONSTANT) {
        uint64_t key = jfr_integer(cursor);
        const struct jfr_constant *constant = out ? find_constant(strings, key) : NULL;
        /* The constant was checked when its pool was read, so it ends within this chunk. */
        return constant && jfr_take_string(&(struct cursor){constant->at, cursor->end}, NULL, out);
    }
    if (encoding == STRING_UTF16) {
        take_utf16(cursor, out);
    } else if (encoding == STRING_UTF8 || encoding == STRING_LATIN1) {
        struct bytes bytes = cursor_take(cursor, jfr_integer(cursor));
        if (out && encoding == STRING_UTF8)
            buf_add(out, bytes.data, bytes.length);
        for (size_t i = 0; out && encoding == STRING_LATIN1 && i < bytes.length; i++)
            text_add_character(out, bytes.data[i]);
    } else if (encoding > STRING_LATIN1) {
        cursor_fail(cursor, CURSOR_INVALID);
    }
    return encoding != STRING_NULL && !cursor->fault;
}

static uint64_t take_field(struct cursor *cursor, const struct jfr_field *field, int depth);

/* Each struct takes at least a byte, so that a small file cannot describe endless work. */
static void skip_struct(struct cursor *cursor, const struct jfr_type *type, int depth)
{
    if (depth > DEEPEST_JFR_VALUE || type->fields.count == 0)
        cursor_fail(cursor, CURSOR_INVALID);
    for (size_t i = 0; i < type->fields.count && !cursor->fault; i++)
        take_field(cursor, &type->fields.items[i], depth + 1);
}

static ALWAYS_INLINE uint64_t take_item(struct cursor *cursor, const struct jfr_field *field,
                                        int depth)
{
    switch (field->is_constant ? JFR_LONG : field->type->encoding) {
    case JFR_BOOLEAN:
    case JFR_BYTE:
        return cursor_uint(cursor, 1);
    case JFR_FLOAT:
        return __builtin_bswap32((uint32_t)cursor_uint(cursor, sizeof(float)));
    case JFR_DOUBLE:
        return __builtin_bswap64(cursor_uint(cursor, sizeof(double)));
    case JFR_STRING:
        jfr_take_string(cursor, NULL, NULL);
        return 0;
    case JFR_STRUCT:
        skip_struct(cursor, field->type, depth);
        return 0;
    default:
        return jfr_integer(cursor);
    }
}

static uint64_t take_field(struct cursor *cursor, const struct jfr_field *field, int depth)
{
    if (!field->is_array)
        return take_item(cursor, field, depth);
    uint64_t length = jfr_integer(cursor);
    for (uint64_t i = 0; i < length && !cursor->fault; i++)
        take_item(cursor, field, depth);
    return length;
}

struct jfr_value jfr_take_value(struct cursor *cursor, const struct jfr_field *field)
{
    struct jfr_value value = {field, cursor->at};
    value.number = take_field(cursor, field, 0);
    return value;
}

void jfr_take_record(struct cursor *cursor, const struct jfr_type *type, struct jfr_record *record)
{
    _Static_assert(SLOT_COUNT <= 64, "each slot has a bit in `present`");
    record->present = 0;
    for (size_t i = 0; i < type->fields.count && !cursor->fault; i++) {
        const struct jfr_field *field = &type->fields.items[i];
        record->values[field->slot] = jfr_take_value(cursor, field);
        record->present |= UINT64_C(1) << field->slot;
    }
}

/* Where the content of a value is, which for a constant is in its pool. NULL if it has none. */
static const uint8_t *content_of(struct jfr_value value)
{
    if (!value.field || value.field->is_array)
        return NULL;
    const struct jfr_constant *constant = jfr_constant_of(value);
    return constant ? constant->at : value.field->is_constant ? NULL : value.at;
}

bool jfr_open(const struct jfr_chunk *chunk, struct jfr_value value, struct jfr_record *record)
{
    struct cursor cursor = jfr_cursor_at(chunk, content_of(value));
    record->present = 0;
    const uint8_t *start = cursor.at;
    if (!start || value.field->type->encoding != JFR_STRUCT)
        return false;
    jfr_take_record(&cursor, value.field->type, record);
    growth_spend_text((size_t)(cursor.at - start) * JFR_STEPS_A_BYTE);
    return record->present != 0;
}

/* A struct with one field, such as a symbol, is named by that field. Others have a name field. */
static struct jfr_value name_of(const struct jfr_chunk *chunk, struct jfr_value value)
{
    struct jfr_record record;
    if (!jfr_open(chunk, value, &record))
        return (struct jfr_value){0};
    if (value.field->type->fields.count == 1)
        return jfr_get(&record, value.field->type->fields.items[0].slot);
    return jfr_get(&record, record.present >> SLOT_JAVA_NAME & 1 ? SLOT_JAVA_NAME : SLOT_NAME);
}

bool jfr_add_text(const struct jfr_chunk *chunk, struct jfr_value value, struct buf *out)
{
    for (int depth = 0; value.field && depth < DEEPEST_JFR_VALUE; depth++) {
        struct cursor cursor = jfr_cursor_at(chunk, content_of(value));
        if (cursor.at && value.field->type->encoding == JFR_STRING) {
            size_t before = out->length;
            bool is_text = jfr_take_string(&cursor, value.field->type, out);
            growth_spend_text(out->length - before);
            return is_text;
        }
        value = name_of(chunk, value);
    }
    return false;
}

int64_t jfr_signed(struct jfr_value value)
{
    bool is_unsigned = value.field && value.field->is_unsigned;
    switch (value.field ? value.field->type->encoding : JFR_LONG) {
    case JFR_BYTE:
        return is_unsigned ? (uint8_t)value.number : (int8_t)value.number;
    case JFR_SHORT:
        return is_unsigned ? (uint16_t)value.number : (int16_t)value.number;
    case JFR_INT:
        return is_unsigned ? (int64_t)(uint32_t)value.number : (int32_t)value.number;
    default:
        return (int64_t)value.number;
    }
}

double jfr_real(struct jfr_value value)
{
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)value.number}, sizeof narrow);
    memcpy(&wide, &value.number, sizeof wide);
    return value.field && value.field->type->encoding == JFR_FLOAT ? narrow : wide;
}

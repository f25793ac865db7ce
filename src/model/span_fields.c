#include "model/span_fields.h"

#include "containers/map.h"
#include "text/json.h"
#include "text/json_reader.h"
#include "text/text.h"

#include <string.h>

typedef SLICE(const struct span_field) field_list;

static field_list fields_of(const struct interner *sets, uint32_t set)
{
    if (!set)
        return (field_list){0};
    struct interned found = interner_get(sets, set);
    return (field_list){found.bytes, found.length / sizeof(struct span_field)};
}

const char *span_source_in(const char *event_name)
{
    const char *colon = strrchr(event_name, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return NULL;
    const char *file = colon;
    while (file > event_name && file[-1] != ':')
        file--;
    return file > event_name && file < colon ? file : NULL;
}

uint32_t field_set_update(struct interner *sets, uint32_t old_set, uint32_t new_set)
{
    if (!old_set || !new_set || old_set == new_set)
        return new_set ? new_set : old_set;
    VEC(struct span_field) merged = {0};
    struct map positions = {0};
    for (int pass = 0; pass < 2; pass++) {
        field_list fields = fields_of(sets, pass ? new_set : old_set);
        VEC_EACH (field, fields) {
            if (!map_get(&positions, field->key)) {
                VEC_ADD(merged, *field);
                map_put(&positions, field->key, (uint32_t)merged.count);
            }
            merged.items[map_get(&positions, field->key) - 1] = *field;
        }
    }
    uint32_t set = interner_add(sets, merged.items, merged.count * sizeof(struct span_field));
    VEC_RELEASE(merged);
    map_release(&positions);
    return set;
}

static str_id field_set_json(struct model *model, uint32_t set, struct buf *json)
{
    field_list fields = fields_of(&model->field_sets, set);
    buf_truncate(json, 0);
    buf_add_char(json, '{');
    VEC_EACH (field, fields) {
        json_add_key(json, model_text(model, field->key));
        if (field->is_json)
            buf_add_string(json, model_text(model, field->value));
        else
            json_add_string(json, model_text(model, field->value));
    }
    buf_add_char(json, '}');
    return strings_add_text(&model->strings, json->data, json->length);
}

void span_fields_fill(struct model *model)
{
    struct buf json = {0};
    VEC_EACH (span, model->spans) {
        if (!span->fields)
            span->fields = field_set_json(model, span->field_set, &json);
    }
    buf_release(&json);
}

void span_field_add_plain(struct buf *out, const char *value)
{
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || value[length - 1] != '"') {
        buf_add(out, value, length);
        return;
    }
    for (const char *at = value + 1, *end = value + length - 1; at < end; at++) {
        /* Control characters stay spelt out, as that is how one would type them. */
        at += at[0] == '\\' && at + 1 < end && strchr("\"'\\", at[1]);
        buf_add_char(out, *at);
    }
}

static bool value_is(const char *value, const char *wanted)
{
    struct buf plain = {0};
    span_field_add_plain(&plain, value);
    bool equal = text_equal(value, wanted) || text_equal(buf_string(&plain), wanted);
    buf_release(&plain);
    return equal;
}

bool span_fields_match(const char *fields, const char *wanted)
{
    struct json_reader json = {.window = {(const uint8_t *)fields, fields ? strlen(fields) : 0}};
    bool found = false;
    json_start(&json);
    for (size_t level = json_enter(&json, JSON_OBJECT); !found && json_next(&json, level);) {
        found = json.type != JSON_OBJECT && json.type != JSON_ARRAY &&
                text_starts_with(wanted, buf_string(&json.key)) && wanted[json.key.length] == '=' &&
                value_is(buf_string(&json.text), wanted + json.key.length + 1);
    }
    json_reader_release(&json);
    return found;
}

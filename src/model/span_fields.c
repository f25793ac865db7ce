#include "model/span_fields.h"

#include "base/json.h"
#include "base/map.h"

typedef SLICE(const struct span_field) field_list;

static field_list fields_of(const struct interner *sets, uint32_t set)
{
    if (!set)
        return (field_list){0};
    struct interned found = interner_get(sets, set);
    return (field_list){found.bytes, found.length / sizeof(struct span_field)};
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

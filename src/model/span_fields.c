#include "model/span_fields.h"

#include "containers/map.h"
#include "text/json.h"
#include "text/json_reader.h"
#include "text/text.h"

#include <string.h>
#include <strings.h>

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
            size_t index = map_index(&positions, field->key, merged.count);
            if (index == merged.count)
                VEC_ADD(merged, *field);
            merged.items[index] = *field;
        }
    }
    uint32_t set = interner_add(sets, merged.items, merged.count * sizeof(struct span_field));
    VEC_RELEASE(merged);
    map_release(&positions);
    return set;
}

void span_fields_add_json(struct buf *json, const struct model *model, const struct span *span)
{
    if (span->fields) {
        buf_add_string(json, model_text(model, span->fields));
        return;
    }
    field_list fields = fields_of(&model->field_sets, span->field_set);
    buf_add_char(json, '{');
    VEC_EACH (field, fields) {
        json_add_key(json, model_text(model, field->key));
        if (field->is_json)
            buf_add_string(json, model_text(model, field->value));
        else
            json_add_string(json, model_text(model, field->value));
    }
    buf_add_char(json, '}');
}

void span_fields_fill(struct model *model)
{
    struct buf json = {0};
    VEC_SCAN (span, model->spans) {
        if (span->fields)
            continue;
        buf_truncate(&json, 0);
        span_fields_add_json(&json, model, span);
        span->fields = strings_add_text(&model->strings, json.data, json.length);
    }
    buf_release(&json);
}

static void list_json_fields(struct model *model, const char *text, span_field_vec *fields)
{
    struct json_reader json = {.window = {(const uint8_t *)text, strlen(text)}};
    json_start(&json);
    for (size_t level = json_enter(&json, JSON_OBJECT); json_next(&json, level);) {
        if (json.type != JSON_OBJECT && json.type != JSON_ARRAY)
            VEC_PUSH(*fields, model_string(model, buf_string(&json.key)),
                     model_string(model, buf_string(&json.text)));
    }
    json_reader_release(&json);
}

void span_fields_list(struct model *model, const struct span *span, span_field_vec *fields)
{
    fields->count = 0;
    if (!span->field_set && span->fields) /* the span came from a database */
        list_json_fields(model, model_text(model, span->fields), fields);
    field_list recorded = fields_of(&model->field_sets, span->field_set);
    VEC_EACH (field, recorded) {
        if (!field->is_json || !strchr("[{", *model_text(model, field->value)))
            VEC_ADD(*fields, *field);
    }
}

/* Whether the key's last words are one of `endings`, as http.status_code ends in status_code. */
static bool ends_in_any(const char *key, const char *const *endings)
{
    size_t length = strlen(key);
    for (; *endings; endings++) {
        size_t at = length - MIN(strlen(*endings), length);
        if (strcasecmp(key + at, *endings) == 0 && (at == 0 || strchr("._-", key[at - 1])))
            return true;
    }
    return false;
}

bool span_field_may_explain(const char *key)
{
    static const char *const request_ids[] = {
        "request_id", "request.id", "request-id",     "req_id",      "trace_id",
        "span_id",    "parent_id",  "correlation_id", "traceparent", NULL};
    static const char *const outcomes[] = {
        "status",    "status_code", "error",      "error.type", "err",        "result",
        "outcome",   "ok",          "success",    "failed",     "slow",       "timed_out",
        "cancelled", "completed",   "poll_count", "idle_ns",    "elapsed",    "latency",
        "duration",  "elapsed_ms",  "elapsed_us", "latency_ms", "latency_us", "duration_ms",
        "took_ms",   NULL};
    bool is_own_id = strcasecmp(key, "id") == 0 || strcasecmp(key, "uuid") == 0;
    return !is_own_id && !ends_in_any(key, request_ids) && !ends_in_any(key, outcomes);
}

bool span_field_is_id(const char *key)
{
    static const char *const ids[] = {"id", "port", "seq", NULL};
    return ends_in_any(key, ids);
}

void span_field_add_plain(struct buf *out, const char *value)
{
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || value[length - 1] != '"') {
        buf_add(out, value, length);
        return;
    }
    for (const char *at = value + 1, *end = value + length - 1; at < end; at++) {
        /* Control characters stay escaped, since that is how a user would type them. */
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

#include "readers/calltrace/values.h"

#include "model/rows.h"
#include "text/json.h"
#include "text/text.h"
#include "text/units.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

str_id value_text(struct json_reader *json, struct strings *strings)
{
    return json_expect(json, JSON_STRING)
               ? strings_add_text(strings, buf_string(&json->text), json->text.length)
               : 0;
}

/* The number that the value starts with. `rest` is set to what follows it. */
static uint64_t leading_number(struct json_reader *json, int base, const char **rest)
{
    const char *text = buf_string(&json->text);
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, base);
    if (errno || !isdigit((unsigned char)*text))
        json_reject(json);
    *rest = end;
    return number;
}

static uint64_t whole_number(struct json_reader *json, int base)
{
    const char *rest;
    uint64_t number = leading_number(json, base, &rest);
    if (*rest)
        json_reject(json);
    return json->fault ? 0 : number;
}

uint64_t value_count(struct json_reader *json)
{
    return json_expect(json, JSON_NUMBER) ? whole_number(json, 10) : 0;
}

uint64_t value_address(struct json_reader *json)
{
    return json_expect(json, JSON_STRING) ? whole_number(json, 16) : 0;
}

/* Parses digit by digit, because a double cannot hold today's date to the nanosecond. */
int64_t value_time_ns(struct json_reader *json)
{
    if (json->type != JSON_NUMBER && !json_expect(json, JSON_STRING))
        return NULL_INT;
    const char *rest;
    uint64_t seconds = leading_number(json, 10, &rest);
    int64_t fraction_ns = take_fraction_ns(&rest);
    if (*rest || seconds >= LATEST_TIME / SECOND)
        json_reject(json);
    return json->fault ? NULL_INT : (int64_t)seconds * SECOND + fraction_ns;
}

int64_t value_duration_ns(struct json_reader *json)
{
    uint64_t microseconds = value_count(json);
    if (microseconds >= LATEST_TIME / MICROSECOND)
        json_reject(json);
    return json->fault || json->type == JSON_NULL ? NULL_INT : (int64_t)microseconds * MICROSECOND;
}

/* A number keeps its digits, so that all 64 bits survive. */
static void copy_scalar(struct json_reader *json, struct buf *out)
{
    buf_truncate(out, 0);
    if (json->type == JSON_STRING)
        json_add_text(out, buf_string(&json->text), json->text.length);
    else if (json->type != JSON_ARRAY && json->type != JSON_OBJECT)
        buf_add_string(out, buf_string(&json->text));
}

/* Only a pointer is written as a JSON object. Its address is used as its value. */
static void copy_content(struct json_reader *json, struct buf *out)
{
    copy_scalar(json, out);
    if (json->type != JSON_OBJECT)
        return;
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, "address"))
            copy_scalar(json, out);
    }
}

/* Text of these types describes a value, and must not pass for a string that the program had. */
static bool is_description(const char *type)
{
    return text_equal(type, "Raw") || text_equal(type, "Object") || text_equal(type, "Error");
}

/* Adds the bare value: 5 for {"type": "Integer", "value": 5}. */
static void add_tagged(struct json_reader *json, struct strings *strings, struct buf *out)
{
    const char *type = NULL;
    struct buf content = {0};
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, "type"))
            type = strings_get(strings, value_text(json, strings));
        else if (json_key_is(json, "value"))
            copy_content(json, &content);
    }
    const char *value = content.length > 0 ? content.data : "null";
    if (type && is_description(type))
        buf_printf(out, "{\"%s\":%s}", type, value);
    else
        buf_add_string(out, value);
    buf_release(&content);
}

static void add_argument(struct json_reader *json, struct strings *strings, struct buf *out)
{
    str_id name = 0;
    struct buf value = {0};
    for (size_t level = json_enter(json, JSON_OBJECT); json_next(json, level);) {
        if (json_key_is(json, "name"))
            name = value_text(json, strings);
        else if (json_key_is(json, "value") && value.length == 0)
            add_tagged(json, strings, &value);
    }
    buf_add_char(out, out->length > 0 ? ',' : '{');
    json_add_string(out, name ? strings_get(strings, name) : "");
    buf_printf(out, ":%s", value.length > 0 ? value.data : "null");
    buf_release(&value);
}

/* Interns the text and releases it. Returns 0 if a fault interrupted the value. */
static str_id keep(const struct json_reader *json, struct strings *strings, struct buf *text)
{
    str_id id = json->fault ? 0 : strings_add(strings, text->data);
    buf_release(text);
    return id;
}

str_id value_arguments(struct json_reader *json, struct strings *strings)
{
    struct buf text = {0};
    for (size_t level = json_enter(json, JSON_ARRAY); json_next(json, level);)
        add_argument(json, strings, &text);
    if (text.length > 0)
        buf_add_char(&text, '}');
    return keep(json, strings, &text);
}

str_id value_result(struct json_reader *json, struct strings *strings)
{
    struct buf text = {0};
    if (json_expect(json, JSON_OBJECT))
        add_tagged(json, strings, &text);
    return keep(json, strings, &text);
}

/* Events that keep all their fields: the program's own, and a few of the JDK's. */
#include "readers/jfr/reading.h"
#include "text/json.h"
#include "text/text.h"

#include <inttypes.h>

static void add_text(struct jfr_reading *reading, struct jfr_value value, struct buf *json)
{
    const char *text = text_of_value(reading, value);
    if (text)
        json_add_text(json, text, reading->text.length);
    else
        buf_add_string(json, "null");
}

static void add_character(struct jfr_reading *reading, struct jfr_value value, struct buf *json)
{
    buf_truncate(&reading->text, 0);
    text_add_character(&reading->text, (uint16_t)value.number);
    json_add_text(json, reading->text.data, reading->text.length);
}

/* A thread or a class is given by its name, and a time in ticks as nanoseconds. */
static void add_item(struct jfr_reading *reading, struct jfr_value value, struct buf *json)
{
    enum jfr_encoding encoding = value.field->type->encoding;
    if (value.field->is_constant || encoding == JFR_STRING || encoding == JFR_STRUCT)
        add_text(reading, value, json);
    else if (encoding == JFR_BOOLEAN)
        buf_add_string(json, value.number ? "true" : "false");
    else if (encoding == JFR_CHAR)
        add_character(reading, value, json);
    else if (encoding == JFR_FLOAT || encoding == JFR_DOUBLE)
        json_add_real(json, jfr_real(value));
    else if (value.field->is_in_ticks)
        buf_add_integer(json, ticks_to_ns(&reading->header, jfr_signed(value)));
    else if (value.field->is_unsigned && encoding == JFR_LONG)
        buf_printf(json, "%" PRIu64, value.number);
    else
        buf_add_integer(json, jfr_signed(value));
}

static void add_value(struct jfr_reading *reading, struct jfr_value value, struct buf *json)
{
    if (!value.field->is_array) {
        add_item(reading, value, json);
        return;
    }
    struct jfr_field item = jfr_item_of(value.field);
    struct cursor cursor = jfr_cursor_at(&reading->chunk, value.at);
    buf_add_char(json, '[');
    for (uint64_t left = jfr_integer(&cursor); left > 0; left--) {
        json_separate(json);
        add_item(reading, jfr_take_value(&cursor, &item), json);
    }
    buf_add_char(json, ']');
}

/* The fields that are not listed have columns of their own. */
static bool is_listed(const struct jfr_field *field)
{
    return field->slot != SLOT_START && field->slot != SLOT_DURATION &&
           field->slot != SLOT_EVENT_THREAD && field->slot != SLOT_STACK;
}

static void add_event(struct jfr_reading *reading, const struct java_event *event)
{
    struct strings *strings = reading->capture->strings;
    struct cursor cursor = event->fields;
    struct buf json = {0};
    buf_add_char(&json, '{');
    if (event->end_ns > event->start_ns)
        json_add_integer(&json, "dur_ns", event->end_ns - event->start_ns);
    VEC_EACH (field, event->type->fields) {
        struct jfr_value value = jfr_take_value(&cursor, field);
        if (is_listed(field) || field->slot == SLOT_EVENT_THREAD) {
            json_add_key(&json, field->name);
            add_value(reading, value, &json);
        }
    }
    buf_add_char(&json, '}');
    VEC_PUSH(reading->capture->events, .name = event->name, .ts_ns = MAX(event->start_ns, 0),
             .fields = strings_add(strings, json.data));
    buf_release(&json);
}

/* A string stays plain, as routes and selectors expect it. */
static struct span_field span_field_of(struct jfr_reading *reading, struct jfr_value value)
{
    struct strings *strings = reading->capture->strings;
    struct span_field field = {strings_add(strings, value.field->name)};
    field.value = strings_add(strings, text_of_value(reading, value));
    if (!field.value) {
        struct buf json = {0};
        add_value(reading, value, &json);
        field = (struct span_field){field.key, strings_add(strings, json.data), true};
        buf_release(&json);
    }
    return field;
}

static uint32_t field_set_of(struct jfr_reading *reading, const struct java_event *event)
{
    bool keeps_all = recording_keeps(reading->recording, OPTIONAL_SPAN_FIELDS);
    struct cursor cursor = event->fields;
    span_field_vec fields = {0};
    VEC_EACH (field, event->type->fields) {
        struct jfr_value value = jfr_take_value(&cursor, field);
        if (is_listed(field) && (keeps_all || span_field_may_explain(field->name)))
            VEC_ADD(fields, span_field_of(reading, value));
    }
    uint32_t set = fields.count ? interner_add(reading->recording->field_sets, fields.items,
                                               fields.count * sizeof *fields.items)
                                : 0;
    VEC_RELEASE(fields);
    return set;
}

/* JFR does not record how long the thread ran during the span. */
static void add_span(struct jfr_reading *reading, const struct java_event *event, int64_t task_id)
{
    struct capture *capture = reading->capture;
    struct span_site site = {event->name};
    /* The id need only differ from those of spans that are open meanwhile, in any chunk. */
    int64_t id =
        (int64_t)(hash_mix((uint64_t)event->end_ns) + (uint64_t)reading->spans++) & INT64_MAX;
    capture_note_feature(capture, FEATURE_SPANS);
    capture_note_time(capture, event->start_ns);
    LOG_PUSH(capture->span_events, struct span_event, event->start_ns, .span_id = id,
             .task_id = task_id, .kind = SPAN_ENTER_IN_TASK,
             .site = interner_add(reading->recording->field_sets, &site, sizeof site),
             .field_set = field_set_of(reading, event) % (1U << INTERNED_ID_BITS));
    LOG_PUSH(capture->span_events, struct span_event, event->end_ns, .span_id = id,
             .active_ns = NULL_INT, .kind = SPAN_EXIT_AFTER_POLLS);
    LOG_PUSH(capture->span_events, struct span_event, event->end_ns, .span_id = id,
             .kind = SPAN_CLOSE);
}

void take_with_fields(struct jfr_reading *reading, const struct java_event *event, int may_be_span)
{
    const struct java_thread *thread =
        may_be_span ? thread_of_event(reading, event, SLOT_EVENT_THREAD) : NULL;
    if (thread && event->start_ns >= 0 && event->end_ns > event->start_ns)
        add_span(reading, event, thread->task_id);
    else
        add_event(reading, event);
}

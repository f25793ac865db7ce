/* What the recorder was told to record. That tells "none happened" from "none were recorded". */
#include "readers/jfr/reading.h"
#include "text/text.h"
#include "text/units.h"

/* A longer threshold hides too many of the waits for work that tell requests apart. */
#define SHORT_WAIT_NS (2 * MILLISECOND)

static struct limit *limit_of(struct jfr_reading *reading, const char *event)
{
    str_id name = strings_add(reading->capture->strings, event);
    VEC_EACH (limit, reading->limits) {
        if (limit->event == name)
            return limit;
    }
    VEC_PUSH(reading->limits, name);
    return VEC_LAST(reading->limits);
}

static bool is_setting(struct jfr_reading *reading, const struct java_event *event,
                       const char *name)
{
    return text_equal(text_of_value(reading, field_of(event, SLOT_NAME)), name);
}

static void note_enabled(struct capture *capture, const char *event)
{
    static const struct {
        const char *event;
        enum feature feature;
    } features[] = {{"jdk.GCPhasePause", FEATURE_GC_PAUSES},
                    {"jdk.ThreadStart", FEATURE_TASKS},
                    {"jdk.ThreadEnd", FEATURE_TASK_ENDS}};
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (text_equal(event, features[i].event))
            capture_note_feature(capture, features[i].feature);
    }
}

void take_setting(struct jfr_reading *reading, const struct java_event *event, int unused)
{
    struct capture *capture = reading->capture;
    const struct jfr_type *type = jfr_type_of(&reading->chunk, field_of(event, SLOT_ID).number);
    reading->has_settings = true;
    if (!type)
        return;
    bool is_threshold = is_setting(reading, event, "threshold");
    bool is_throttle = is_setting(reading, event, "throttle");
    bool is_switch = is_setting(reading, event, "enabled");
    const char *value = text_of_value(reading, field_of(event, SLOT_VALUE));
    if (is_switch && text_equal(value, "true"))
        note_enabled(capture, type->name);
    if (!is_threshold_reported(type))
        return;
    struct limit *limit = limit_of(reading, type->name);
    if (is_switch)
        limit->is_enabled = text_equal(value, "true");
    else if (is_threshold)
        limit->threshold = strings_add(capture->strings, value);
    else if (is_throttle)
        limit->throttle = text_equal(value, "off") ? 0 : strings_add(capture->strings, value);
}

static void add_threshold(struct jfr_reading *reading, const struct limit *limit)
{
    struct strings *strings = reading->capture->strings;
    struct buf *text = &reading->text;
    buf_truncate(text, 0);
    buf_printf(text, "threshold:%s", strings_get(strings, limit->event));
    str_id key = strings_add(strings, text->data);
    buf_truncate(text, 0);
    buf_add_string(text, !limit->is_enabled ? "off"
                         : limit->threshold ? strings_get(strings, limit->threshold)
                                            : "sampled");
    if (limit->is_enabled && limit->throttle)
        buf_printf(text, " and at most %s", strings_get(strings, limit->throttle));
    VEC_PUSH(reading->capture->metadata, .key = key, .value = strings_add(strings, text->data));
}

/* Without the settings, the shortest wait bounds the thresholds. */
static bool keeps_short_waits(struct jfr_reading *reading)
{
    if (!reading->has_settings)
        return reading->shortest_wait_ns < SHORT_WAIT_NS;
    const struct limit *parks = limit_of(reading, "jdk.ThreadPark");
    const char *text = strings_get(reading->capture->strings, parks->threshold);
    struct quantity threshold;
    return parks->is_enabled && text && quantity_parse(text, &threshold) &&
           threshold.value < SHORT_WAIT_NS;
}

void finish_settings(struct jfr_reading *reading)
{
    VEC_EACH (limit, reading->limits) {
        add_threshold(reading, limit);
        if (limit->is_enabled)
            capture_note_feature(reading->capture, FEATURE_WAITS);
    }
    if (keeps_short_waits(reading))
        capture_note_feature(reading->capture, FEATURE_SHORT_WAITS);
}
